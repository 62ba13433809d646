#include "layer/api/handles.h"

#include "common/clock.h"
#include "layer/api/call.h"

#include <stdlib.h>

void ul_handle_add_ref(ul_object *object)
{
    if (object && !ul_object_is_void(object))
        atomic_fetch_add_explicit(&object->handles, 1, memory_order_relaxed);
}

void ul_handle_release(ul_object *object)
{
    if (!object || ul_object_is_void(object) || ul_object_is_inherited(object) || --object->handles)
        return;
    if (object->handle_count)
        atomic_fetch_sub_explicit(object->handle_count, 1, memory_order_relaxed);

    if (object->class->type == UL_Buffer)
        ul_buffer_abandon((WGPUBuffer)object);
    else if (object->class->type == UL_Device)
        ul_device_abandon((WGPUDevice)object);
    else if (object->class->type == UL_Surface)
        wgpuSurfaceUnconfigure((WGPUSurface)object);

    ul_call call = ul_call_begin(object->device);
    ul_object_unuse(object);
    /* What it has freed is given back in time, even if no work follows. */
    if (call.device && ul_resources_of(call.device)->store.warm.count)
        ul_tick_by(call.device, ul_now() + UL_SECOND);
    ul_call_end(&call);
}

void ul_handle_set_label(ul_object *object, WGPUStringView label)
{
    char *copy = ul_object_is_void(object)
                     ? NULL
                     : strndup(label.data ? label.data : "", ul_text_length(label));
    if (!copy)
        return;
    ul_call call = ul_call_begin(object->device);
    free(object->new_label);
    object->new_label = copy;
    ul_call_end(&call);
}
