#include "layer/device/instance.h"

#include "layer/backend/vulkan.h"
#include "layer/base/events.h"

static void dispose_instance(ul_object *object)
{
    pthread_mutex_destroy(&ul_as_instance(object)->lock);
    ul_events_cancel(object);
}

static const ul_class instance_class = {
    .name = "instance",
    .type = UL_Instance,
    .size = sizeof(ul_instance),
    .layout = &ul_layout_InstanceDescriptor,
    .dispose = dispose_instance,
};

WGPUInstance ul_new_backend_instance(const WGPUInstanceDescriptor *descriptor)
{
    ul_vulkan_enable_layers();
    return ul_backend_create_instance(descriptor);
}

ul_instance *ul_instance_new(const WGPUInstanceDescriptor *descriptor, const ul_settings *settings)
{
    ul_instance *instance = ul_object_new(&instance_class, NULL, descriptor);
    if (!instance)
        return NULL;
    pthread_mutex_init(&instance->lock, NULL);
    ul_list_init(&instance->adapters);
    ul_list_init(&instance->devices);
    instance->settings = *settings;
    instance->settings.spill_dir = ul_copy_array(&instance->base.kept.copier, settings->spill_dir,
                                                 strlen(settings->spill_dir) + 1, 1, NULL);
    if (!instance->base.kept.copier.failed)
        instance->base.twin = ul_new_backend_instance(descriptor);
    if (instance->base.twin)
        return instance;
    ul_object_unuse(&instance->base);
    return NULL;
}

void ul_instance_lock(ul_instance *instance)
{
    ul_events_defer();
    pthread_mutex_lock(&instance->lock);
}

void ul_instance_unlock(ul_instance *instance)
{
    pthread_mutex_unlock(&instance->lock);
    ul_events_resume();
}

WGPUInstance ul_instance_borrow(ul_instance *instance)
{
    ul_instance_lock(instance);
    WGPUInstance twin = instance->base.twin;
    ul_gpu.InstanceAddRef(twin);
    ul_instance_unlock(instance);
    return twin;
}

void ul_instance_renew(ul_instance *instance)
{
    WGPUInstance fresh = ul_new_backend_instance(instance->base.recipe);
    if (!fresh)
        return;
    ul_instance_lock(instance);
    ul_object_drop_twin(&instance->base);
    instance->base.twin = fresh;
    UL_LIST_EACH (link, &instance->adapters)
        ul_object_drop_twin(&UL_CONTAINER(link, ul_adapter, in_instance)->base);
    ul_instance_unlock(instance);
}

static void release_twin_instance(ul_object *object)
{
    ul_adapter *adapter = ul_as_adapter(object);
    ul_backend_release(UL_Instance, adapter->twin_instance);
    adapter->twin_instance = NULL;
}

static void retire_adapter(ul_object *object)
{
    ul_adapter *adapter = ul_as_adapter(object);
    ul_instance_lock(adapter->instance);
    ul_link_remove(&adapter->in_instance);
    ul_instance_unlock(adapter->instance);
}

static void dispose_adapter(ul_object *object)
{
    ul_object_unuse(&ul_as_adapter(object)->instance->base);
}

static const ul_class adapter_class = {
    .name = "adapter",
    .type = UL_Adapter,
    .size = sizeof(ul_adapter),
    .layout = &ul_layout_RequestAdapterOptions,
    .drop_twin = release_twin_instance,
    .retire = retire_adapter,
    .dispose = dispose_adapter,
};

static void set_twin(ul_adapter *adapter, ul_backend_adapter real)
{
    ul_object_drop_twin(&adapter->base);
    if (!real.adapter)
        return;
    ul_gpu.InstanceAddRef(real.instance);
    ul_gpu.AdapterAddRef(real.adapter);
    adapter->twin_instance = real.instance;
    adapter->base.twin = real.adapter;
    adapter->identity = ul_identify(real.adapter);
}

ul_adapter *ul_adapter_new(ul_instance *instance, WGPUInstance twin_instance, WGPUAdapter twin,
                           const WGPURequestAdapterOptions *options)
{
    ul_adapter *adapter = ul_object_new(&adapter_class, NULL, options);
    if (adapter) {
        if (adapter->base.recipe)
            adapter->options = *(const WGPURequestAdapterOptions *)adapter->base.recipe;
        adapter->instance = instance;
        ul_object_use(&instance->base);
        ul_object_count_handle(&adapter->base, instance->handle_counts);
        set_twin(adapter, (ul_backend_adapter){twin_instance, twin});
        ul_instance_lock(instance);
        ul_list_append(&instance->adapters, &adapter->in_instance);
        ul_instance_unlock(instance);
    }
    ul_gpu.AdapterRelease(twin);
    if (!adapter || !adapter->base.kept.copier.failed)
        return adapter;
    ul_object_unuse(&adapter->base);
    return NULL;
}

bool ul_adapter_borrow(ul_adapter *adapter, WGPUInstance twin_instance, ul_backend_adapter *real)
{
    ul_instance_lock(adapter->instance);
    if (!twin_instance)
        twin_instance =
            adapter->twin_instance ? adapter->twin_instance : adapter->instance->base.twin;
    ul_gpu.InstanceAddRef(twin_instance);
    real->instance = twin_instance;
    if (twin_instance == adapter->twin_instance) {
        real->adapter = adapter->base.twin;
        ul_gpu.AdapterAddRef(real->adapter);
    } else {
        real->adapter = ul_find_adapter(twin_instance, &adapter->options, &adapter->identity);
    }
    ul_instance_unlock(adapter->instance);

    if (!real->adapter)
        ul_backend_adapter_release(real);
    return real->adapter != NULL;
}

void ul_adapter_move(ul_adapter *adapter, ul_backend_adapter real)
{
    ul_instance_lock(adapter->instance);
    set_twin(adapter, real);
    ul_instance_unlock(adapter->instance);
}

void ul_backend_adapter_release(ul_backend_adapter *real)
{
    ul_backend_release(UL_Adapter, real->adapter);
    ul_backend_release(UL_Instance, real->instance);
    *real = (ul_backend_adapter){0};
}
