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

static void open_hearing(const ul_call *call)
{
    call->device->docket.of_the_call = ul_hearing_open(call->device, call->scopes, !call->silent);
    if (call->patience == UL_LEAVES_IT)
        ul_backend_wake_in(0);
}

static void close_hearing(const ul_call *call, bool stands)
{
    ul_hearing_close(call->device->docket.of_the_call, stands ? ul_trap_take_error() : NULL);
    call->device->docket.of_the_call = NULL;
}

/* Returns whether the attempt stands. */
static bool conclude(ul_call *call)
{
    ul_device *device = call->device;
    if (call->trap.incomplete)
        ul_device_fail_for_memory(device);
    bool stands = call->done || !ul_device_is_troubled(device);
    if (device->recovery->phase == UL_RUNNING && !ul_device_is_troubled(device))
        device->recovery->losses.in_a_row = 0;
    if (UL_LATE_VERDICTS)
        close_hearing(call, stands);
    else if (stands)
        ul_trap_report(&device->errors);
    ul_trap_close(&call->trap);
    ul_twins_return(device, UL_PAST_THE_JOURNAL);
    return call->done = stands;
}

void ul_call_settle(ul_call *call)
{
    ul_device *device = call->device;
    if (!device)
        return;
    if (!device->pumped || call->patience == UL_RUNS_IT ||
        device->backlog_bytes > device->settings.journal_bytes)
        ul_recovery_run(device);
    else if (call->patience == UL_PUMPS_IT)
        ul_recovery_pump(device);
}

ul_deferred *ul_call_defer(const ul_call *call, void (*again)(const ul_deferred *), void *target,
                           bool using)
{
    ul_deferred *deferred = call->away ? ul_deferred_new(call->device, again, target) : NULL;
    if (deferred && using)
        ul_copy_handle(&deferred->kept, target);
    return deferred;
}

bool ul_call_attempt(ul_call *call)
{
    ul_device *device = call->device;
    if (!device)
        return false;
    bool over = call->attempts && conclude(call);
    ul_call_settle(call);
    if (over || device->recovery->phase == UL_ENDED)
        return false;
    call->away = !ul_recovery_admits(device);
    if (call->away)
        return false;
    call->attempts++;
    ul_trap_open(&call->trap);
    if (UL_LATE_VERDICTS)
        open_hearing(call);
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

static void run_in_turn_again(const ul_deferred *deferred)
{
    ul_call_in_turn(*(const ul_sequel *)deferred->pointers[0]);
}

void ul_call_in_turn(ul_sequel sequel)
{
    ul_call call = ul_call_begin(sequel.target->device);
    ul_device *device = call.device;
    ul_call_settle(&call);
    call.away = device && device->recovery->phase != UL_ENDED && !ul_recovery_admits(device);
    ul_deferred *deferred = ul_call_defer(&call, run_in_turn_again, sequel.target, true);
    if (deferred)
        deferred->pointers[0] = ul_copy_array(&deferred->kept, &sequel, 1, sizeof sequel, NULL);
    if (!(deferred && ul_backlog_add(device, deferred)) &&
        !(device && ul_docket_add(device, sequel)))
        sequel.run(&sequel);
    if (device && device->doom[0])
        ul_call_settle(&call);
    ul_call_end(&call);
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

static void create_again(const ul_deferred *deferred)
{
    ul_object *object = deferred->target;
    ul_create(object->device, object, object->recipe, deferred->numbers[0]);
}

void *ul_create(ul_device *device, void *new_object, const void *descriptor, bool silent)
{
    ul_object *object = new_object;
    if (!object)
        return ul_out_of_memory(device);
    ul_call call = ul_call_begin(device);
    call.scopes = ul_scopes_for(object->class->type);
    call.silent = silent;
    const bool incomplete = object->kept.failed || object->made_from->failed;
    if (incomplete)
        ul_device_fail_for_memory(device);
    /* An incomplete object may not hold its parts, so no command must look into it. */
    if ((incomplete || object->made_from->foreign) && !object->stranger)
        object->stranger = true;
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
    if (object->class->outlives_parts)
        ul_parts_unuse(&object->kept);
    ul_deferred *deferred = ul_call_defer(&call, create_again, object, true);
    if (deferred) {
        /* Otherwise the program has already been told of success. */
        deferred->numbers[0] = UL_LATE_VERDICTS && silent;
        ul_backlog_add(device, deferred);
    }
    ul_call_end(&call);
    return object;
}
