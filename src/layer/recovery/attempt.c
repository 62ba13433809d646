#include "layer/recovery/attempt.h"

#include "layer/device/connection.h"

#include <stdlib.h>

/* An instance that holds command buffers keeps the lost device alive. */
static void list(ul_task *task)
{
    ul_listing *self = (ul_listing *)task;
    ul_instance *instance = task->device->instance;
    self->instance = ul_instance_borrow(instance);
    if (self->renew || ul_backend_holds_commands(self->instance)) {
        ul_gpu.InstanceRelease(self->instance);
        ul_instance_renew(instance);
        self->instance = ul_instance_borrow(instance);
    }
    self->adapters = ul_list_adapters(self->instance, &task->device->adapter->options, self->kinds);
}

static void clean_up_listing(ul_task *task)
{
    ul_listing *self = (ul_listing *)task;
    ul_adapter_list_free(&self->adapters);
    ul_backend_release(UL_Instance, self->instance);
}

ul_listing *ul_start_listing(ul_device *device, bool renew, ul_adapter_kinds kinds)
{
    ul_listing *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (ul_listing){
        .task = {.run = list, .clean_up = clean_up_listing}, .renew = renew, .kinds = kinds};
    ul_task_start(&self->task, device);
    return self;
}

static void request(ul_task *task)
{
    ul_device_request *self = (ul_device_request *)task;
    self->ticket = ul_request_guarded_device(self->real.adapter, &self->descriptor, &self->watch);
}

static void clean_up_request(ul_task *task)
{
    ul_device_request *self = (ul_device_request *)task;
    ul_ticket_drop(self->ticket);
    ul_release_origin(self->real, self->watch);
    ul_guard_release(self->watch);
}

ul_device_request *ul_start_device_request(ul_device *device,
                                           const WGPUDeviceDescriptor *descriptor,
                                           const WGPULimits *limits)
{
    ul_device_request *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (ul_device_request){.task = {.run = request, .clean_up = clean_up_request},
                                .real = device->gpu.origin,
                                .descriptor = *descriptor};
    if (limits) {
        self->limits = *limits;
        self->limits.nextInChain =
            descriptor->requiredLimits ? descriptor->requiredLimits->nextInChain : NULL;
        self->descriptor.requiredLimits = &self->limits;
    }
    ul_gpu.InstanceAddRef(self->real.instance);
    ul_gpu.AdapterAddRef(self->real.adapter);
    ul_task_start(&self->task, device);
    return self;
}

static void ignore_error(const WGPUDevice *device, WGPUErrorType type, WGPUStringView message,
                         void *first, void *second)
{
    (void)device, (void)type, (void)message, (void)first, (void)second;
}

static void probe(ul_task *task)
{
    ul_probe *self = (ul_probe *)task;
    ul_backend_adapter real = {.instance =
                                   ul_new_backend_instance(task->device->instance->base.recipe)};
    real.adapter = real.instance ? ul_find_adapter(real.instance, &task->device->adapter->options,
                                                   &self->identity)
                                 : NULL;
    ul_watch *watch = NULL;
    if (real.adapter) {
        WGPUDeviceDescriptor plain = {.uncapturedErrorCallbackInfo.callback = ignore_error};
        ul_ticket *ticket = ul_request_guarded_device(real.adapter, &plain, &watch);
        self->granted = ticket && ticket->answer == UL_GRANTED && !(watch && watch->lost_in);
        ul_ticket_drop(ticket);
    }
    ul_release_origin(real, watch);
    ul_guard_release(watch);
}

static void clean_up_nothing(ul_task *task)
{
    (void)task;
}

ul_probe *ul_start_probe(ul_device *device, const ul_identity *identity)
{
    ul_probe *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (ul_probe){.task = {.run = probe, .clean_up = clean_up_nothing}, .identity = *identity};
    ul_task_start(&self->task, device);
    return self;
}
