#include "layer/recovery/backlog.h"

#include <stdlib.h>

/* While this thread makes a deferred call: where it goes if it has to be deferred again. */
static _Thread_local struct place {
    const ul_device *device;
    ul_link *before;
} place;

void *ul_deferred_new(ul_object *target, size_t size, void (*again)(const ul_deferred *))
{
    ul_device *device = target->device;
    ul_deferred *call = calloc(1, size);
    if (!call) {
        ul_device_fail_for_memory(device);
        return NULL;
    }
    call->again = again;
    call->kept = ul_keeper_for(device);
    call->target = target;
    ul_object_hold(call->target);
    return call;
}

static uint64_t bytes_of(const ul_deferred *call)
{
    return sizeof *call + call->kept.copier.arena.bytes;
}

static void free_deferred(ul_deferred *call)
{
    ul_parts_unuse(&call->kept);
    ul_parts_free(&call->kept);
    ul_object_let_go(call->target);
    free(call);
}

bool ul_backlog_add(ul_deferred *call)
{
    ul_device *device = call->kept.device;
    if (call->kept.copier.failed) {
        ul_device_fail_for_memory(device);
        free_deferred(call);
        return false;
    }
    ul_list_append(place.device == device ? place.before : &ul_recovery_of(device)->backlog,
                   &call->link);
    ul_recovery_of(device)->backlog_bytes += bytes_of(call);
    if (!UL_MAY_BLOCK && ul_recovery_of(device)->backlog_bytes > device->settings.journal_bytes)
        ul_device_fail(device, UNLOST_ERROR_NOT_KEPT,
                       "the calls made while it was away are past its journal's cap");
    return true;
}

void ul_backlog_remove(ul_deferred *call)
{
    ul_link_remove(&call->link);
    ul_recovery_of(call->kept.device)->backlog_bytes -= bytes_of(call);
    free_deferred(call);
}

static void run_one(ul_device *device)
{
    ul_deferred *call = UL_CONTAINER(ul_recovery_of(device)->backlog.next, ul_deferred, link);
    struct place outer = place;
    place = (struct place){device, &call->link};
    ul_device_unlock(device);
    call->again(call);
    ul_device_lock(device);
    place = outer;

    ul_backlog_remove(call);
}

static void run_all(ul_device *device, void *unused)
{
    (void)unused;
    while (!ul_list_is_empty(&ul_recovery_of(device)->backlog) &&
           (device->state == UL_ENDED || !ul_device_is_troubled(device)))
        run_one(device);
}

bool ul_backlog_run(ul_device *device)
{
    if (ul_list_is_empty(&ul_recovery_of(device)->backlog))
        return false;
    ul_run_on_program_thread(device, run_all, NULL);
    return true;
}
