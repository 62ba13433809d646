#include "layer/api/call.h"

#include "layer/recovery/validate.h"

ul_call ul_call_begin(ul_device *device)
{
    if (device && ul_object_is_inherited(&device->base))
        device = NULL;
    if (device) {
        ul_object_hold(&device->base);
        ul_device_lock(device);
    }
    return (ul_call){.device = device};
}

static void begin_check(const ul_call *call)
{
    if (call->scopes != UL_NO_SCOPE)
        call->device->late_errors.of_the_call =
            ul_check_begin(call->device, call->scopes, !call->silent);
    if (call->patience == UL_LEAVES_IT)
        ul_backend_wake_in(0);
}

static void end_check(const ul_call *call, bool stands)
{
    ul_event *error = stands ? ul_trap_take_error() : NULL;
    ul_check *check = call->device->late_errors.of_the_call;
    /* A call with no scope needs one only to keep an error of ours in its place. */
    if (error && call->scopes == UL_NO_SCOPE)
        check = ul_check_begin(call->device, UL_NO_SCOPE, !call->silent);
    ul_check_end(check, error);
    call->device->late_errors.of_the_call = NULL;
}

/* Returns whether the attempt stands. */
static bool finish_attempt(ul_call *call)
{
    ul_device *device = call->device;
    if (call->trap.incomplete)
        ul_device_fail_for_memory(device);
    bool stands = call->done || !ul_device_is_troubled(device);
    if (device->state == UL_RUNNING && !ul_device_is_troubled(device))
        ul_recovery_of(device)->losses.in_a_row = 0;
    if (ul_quirk.errors_come_late)
        end_check(call, stands);
    else if (stands)
        ul_trap_report(&device->errors);
    ul_trap_close(&call->trap);
    ul_twins_return(device, NULL, NULL);
    return call->done = stands;
}

static bool waits_for_recovery(const ul_call *call)
{
    const ul_device *device = call->device;
    return !device->pumped || call->patience == UL_RUNS_IT ||
           ul_recovery_of(device)->backlog_bytes > device->settings.journal_bytes;
}

void ul_call_settle(ul_call *call)
{
    if (!call->device)
        return;
    if (waits_for_recovery(call))
        ul_recovery_run(call->device);
    else if (call->patience == UL_PUMPS_IT)
        ul_recovery_pump(call->device);
}

/* For a call that has settled. The device's thread may meet a further loss at any moment, even
 * just as a recovery ends, and a call that waits must wait for that one too. */
static bool is_away(ul_call *call)
{
    ul_device *device = call->device;
    while (device->state != UL_ENDED && !ul_recovery_admits(device)) {
        if (device->state != UL_RUNNING || ul_recovery_of(device)->driven ||
            !waits_for_recovery(call))
            return true;
        ul_recovery_run(device);
    }
    return false;
}

void *ul_call_defer(const ul_call *call, void *target, size_t size,
                    void (*again)(const ul_deferred *), bool using)
{
    ul_deferred *deferred = call->away ? ul_deferred_new(target, size, again) : NULL;
    if (deferred && using)
        ul_keep_handle(&deferred->kept, target);
    return deferred;
}

bool ul_call_defer_plain(const ul_call *call, void *target, void (*again)(const ul_deferred *),
                         bool using)
{
    ul_deferred *deferred = ul_call_defer(call, target, sizeof *deferred, again, using);
    return deferred && ul_backlog_add(deferred);
}

bool ul_call_attempt(ul_call *call)
{
    ul_device *device = call->device;
    if (!device)
        return false;
    bool over = call->attempts && finish_attempt(call);
    ul_call_settle(call);
    if (over)
        return false;
    call->away = is_away(call);
    if (call->away || device->state == UL_ENDED)
        return false;
    call->attempts++;
    ul_trap_open(&call->trap);
    if (ul_quirk.errors_come_late)
        begin_check(call);
    return true;
}

void ul_call_end(ul_call *call)
{
    if (!call->device)
        return;
    ul_validate(call->device);
    /* Held through the callbacks, which are given the device. */
    ul_device_unlock(call->device);
    ul_object_let_go(&call->device->base);
}

typedef struct deferred_in_order {
    ul_deferred base;
    ul_ordered_call ordered;
} deferred_in_order;

static void run_in_order_again(const ul_deferred *deferred)
{
    ul_call_in_order(((const deferred_in_order *)deferred)->ordered);
}

void ul_call_in_order(ul_ordered_call ordered)
{
    ul_call call = ul_call_begin(ordered.target->device);
    ul_device *device = call.device;
    ul_call_settle(&call);
    call.away = device && is_away(&call);
    deferred_in_order *deferred =
        ul_call_defer(&call, ordered.target, sizeof *deferred, run_in_order_again, true);
    if (deferred)
        deferred->ordered = ordered;
    if (!(deferred && ul_backlog_add(&deferred->base)) &&
        !(device && ul_late_errors_queue_call(device, ordered)))
        ordered.run(&ordered);
    if (device && ul_device_must_end(device))
        ul_call_settle(&call);
    ul_call_end(&call);
}

void *ul_out_of_memory(ul_device *device)
{
    ul_call call = ul_call_begin(device);
    if (call.device) {
        ul_device_fail_for_memory(device);
        ul_recovery_run(device);
    }
    ul_call_end(&call);
    return ul_void_object();
}

static void create_again(const ul_deferred *deferred)
{
    ul_create(deferred->target->device, deferred->target, deferred->target->recipe, false);
}

static void create_silently_again(const ul_deferred *deferred)
{
    ul_create(deferred->target->device, deferred->target, deferred->target->recipe, true);
}

void *ul_create(ul_device *device, void *new_object, const void *descriptor, bool silent)
{
    ul_object *object = new_object;
    if (!object)
        return ul_out_of_memory(device);
    ul_call call = ul_call_begin(device);
    call.scopes = ul_scopes_for(object->class->type);
    call.silent = silent;
    const bool incomplete = object->kept.copier.failed || object->made_from->copier.failed;
    if (incomplete)
        ul_device_fail_for_memory(device);
    /* An incomplete object may not hold its parts, so no command must look into it. */
    if ((incomplete || object->made_from->foreign) && !object->unusable)
        object->unusable = true;
    ul_device_check_chain(device, object->made_from, object->class->name);

    /* What could not be copied can still reach the backend this once. */
    const void *recipe = object->recipe;
    if (object->kept.copier.unknown_chain)
        object->recipe = descriptor;
    while (ul_call_attempt(&call)) {
        ul_object_create(object);
        call.done = object->created;
        if (silent)
            ul_trap_clear();
    }
    object->recipe = recipe;
    if (object->class->outlives_parts)
        ul_parts_unuse(&object->kept);
    /* Unless errors come late, the program has already been told of success. */
    ul_call_defer_plain(&call, object,
                        ul_quirk.errors_come_late && silent ? create_silently_again : create_again,
                        true);
    ul_call_end(&call);
    return object;
}
