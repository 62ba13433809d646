#include "layer/api/call.h"

ul_call ul_call_begin(ul_device *device)
{
    if (device) {
        ul_events_defer();
        ul_object_hold(&device->base);
        pthread_mutex_lock(&device->lock);
    }
    return (ul_call){.device = device};
}

/* Returns whether the attempt stands. */
static bool conclude(ul_call *call)
{
    ul_device *device = call->device;
    if (call->trap.incomplete)
        ul_device_fail_for_memory(device);
    bool stands = call->done || !ul_device_is_troubled(device);
    if (stands)
        ul_trap_report(&device->errors);
    ul_trap_close(&call->trap);
    ul_twins_return(device, UL_PAST_THE_JOURNAL);
    return call->done = stands;
}

bool ul_call_attempt(ul_call *call)
{
    ul_device *device = call->device;
    if (!device)
        return false;
    bool over = call->attempts && conclude(call);
    ul_recovery_run(device);
    if (over || device->recovery->phase == UL_ENDED)
        return false;
    call->attempts++;
    ul_trap_open(&call->trap);
    return true;
}

void ul_call_end(ul_call *call)
{
    if (!call->device)
        return;
    pthread_mutex_unlock(&call->device->lock);
    /* Held through the callbacks, which are given the device. */
    ul_events_resume();
    ul_object_let_go(&call->device->base);
}

void *ul_out_of_memory(ul_device *device)
{
    ul_call call = ul_call_begin(device);
    if (device) {
        ul_device_fail_for_memory(device);
        ul_recovery_run(device);
    }
    ul_call_end(&call);
    return ul_void_object();
}

void *ul_create(ul_device *device, void *new_object, const void *descriptor, bool silent)
{
    ul_object *object = new_object;
    if (!object)
        return ul_out_of_memory(device);
    ul_call call = ul_call_begin(device);
    if (object->kept.failed || object->made_from->failed)
        ul_device_fail_for_memory(device);
    ul_device_check_chain(device, object->made_from, object->class->name);

    /* What could not be copied can still reach the backend this once. */
    const void *recipe = object->recipe;
    if (object->kept.unknown_chain)
        object->recipe = descriptor;
    while (ul_call_attempt(&call)) {
        ul_object_create(object);
        call.done = object->created;
        if (silent)
            ul_trap_clear();
    }
    object->recipe = recipe;
    ul_call_end(&call);
    return object;
}
