#include "layer/recovery/backlog.h"

#include "layer/recovery/hooks.h"

#include <stdlib.h>

/* While this thread makes a deferred call: where it goes if it has to be deferred again. */
static _Thread_local struct place {
    const ul_device *device;
    ul_link *before;
} place;

ul_deferred *ul_deferred_new(ul_device *device, void (*again)(const ul_deferred *), void *target)
{
    ul_deferred *call = calloc(1, sizeof *call);
    if (!call) {
        ul_device_fail_for_memory(device);
        return NULL;
    }
    call->again = again;
    call->kept = ul_keeper(device);
    call->target = target;
    ul_object_hold(call->target);
    return call;
}

static uint64_t bytes_of(const ul_deferred *call)
{
    return sizeof *call + call->kept.arena.bytes;
}

static void free_deferred(ul_deferred *call)
{
    ul_parts_unuse(&call->kept);
    ul_parts_free(&call->kept);
    ul_object_let_go(call->target);
    free(call);
}

bool ul_backlog_add(ul_device *device, ul_deferred *call)
{
    if (call->kept.failed) {
        ul_device_fail_for_memory(device);
        free_deferred(call);
        return false;
    }
    ul_list_append(place.device == device ? place.before : &device->backlog, &call->link);
    device->backlog_bytes += bytes_of(call);
    if (!UL_MAY_BLOCK && device->backlog_bytes > device->settings.journal_bytes)
        ul_device_fail(device, UNLOST_ERROR_NOT_KEPT,
                       "the calls made while it was away are past its journal's cap");
    return true;
}

bool ul_backlog_run_one(ul_device *device)
{
    if (ul_list_is_empty(&device->backlog))
        return false;
    ul_deferred *call = UL_CONTAINER(device->backlog.next, ul_deferred, link);
    struct place outer = place;
    place = (struct place){device, &call->link};
    ul_call_out(device);
    call->again(call);
    ul_call_back_in(device);
    place = outer;

    ul_link_remove(&call->link);
    device->backlog_bytes -= bytes_of(call);
    free_deferred(call);
    return true;
}
