#include "layer/device/twin.h"

#include "common/clock.h"
#include "layer/device/device.h"
#include "layer/device/lookup.h"
#include "layer/device/parallel_restore.h"
#include "layer/support/numbers.h"

#include <stdio.h>

static void build(ul_object *object, bool rebuilding)
{
    ul_device *device = object->device;
    assert(ul_device_is_locked(device) && ul_trap_is_open());
    ul_lookup lookup = ul_lookup_begin(object->unmasked ? UL_DECOYS
                                       : rebuilding     ? UL_STAND_INS
                                                        : UL_TWINS);
    bool unlocked = object->class->slow && lookup.mode == UL_TWINS && !object->created;

    if (unlocked && object->class->prepare)
        object->class->prepare(object);
    if (unlocked)
        ul_device_step_out(device);
    void *twin = object->created && ul_is_compiled(object) ? ul_build_on_worker(object, &lookup)
                                                           : object->class->build(object, &lookup);
    if (unlocked)
        ul_device_step_in(device);

    if (!ul_lookup_end(&lookup))
        ul_device_fail_for_memory(device);
    ul_object_set_twin(object, twin);
}

bool ul_parts_make_current(const ul_keeper *kept, size_t first, size_t end)
{
    ul_object *const *parts = (ul_object *const *)kept->parts.items;
    bool started = false;
    for (size_t i = first; i < end; i++) {
        ul_object *part = parts[i];
        if (!part->twin && !started) {
            started = true;
            ul_restore_in_parallel(kept->device, parts + i, end - i);
        }
        if (!ul_object_make_current(part))
            return false;
        /* The backend is about to look at each, and its locks keep the misses from overlapping. */
        __builtin_prefetch(part->twin);
    }
    return true;
}

static bool all_parts_current(const ul_object *object)
{
    return ul_parts_make_current(object->made_from, 0, object->made_from->parts.count);
}

static void raise_invalid(const ul_object *object)
{
    WGPUStringView label = ul_object_label(object);
    ul_raise(WGPUErrorType_Validation, "The %s '%.*s' is invalid%s", object->class->name,
             UL_PRINT_TEXT(label),
             object->made_from->foreign ? ": it uses an invalid object, or one of another device"
                                        : "");
}

static void build_again(ul_object *object, bool unmasked)
{
    if (ul_device_is_troubled(object->device))
        return;
    ul_trap_clear();
    ul_object_drop_twin(object);
    object->unmasked = unmasked;
    build(object, false);
}

static bool is_sure_to_be_rejected(const ul_object *object)
{
    UL_ARRAY_EACH (ul_object *, part, &object->made_from->parts)
        if ((*part)->rejected)
            return true;
    return object->unmasked || !object->twin;
}

/* An error about usage would list the bits that we added, so decoys get to word it. If they raise
 * none after all, they must not end up in the twin. */
static void build_and_validate(ul_object *object)
{
    build(object, false);
    if (ul_quirk.errors_come_late) {
        if (is_sure_to_be_rejected(object))
            raise_invalid(object);
        return;
    }
    if (!object->unmasked && object->made_from->parts.count &&
        ul_error_is_about_usage(ul_trap_message()))
        build_again(object, true);
    if (object->unmasked && !ul_trap_sprung())
        build_again(object, false);
}

static void reject(ul_device *device, void *subject, const char *message)
{
    (void)device;
    ul_object *object = subject;
    object->rejected = true;
    object->error = ul_copy_array(&object->kept.copier, message, strlen(message) + 1, 1, NULL);
}

void ul_object_create(ul_object *object)
{
    ul_device *device = object->device;
    if (!ul_link_is_listed(&object->in_device))
        ul_list_append(&device->objects, &object->in_device);

    ul_parts_hold_early(object->made_from);
    if (object->made_from->foreign)
        raise_invalid(object);
    else if (all_parts_current(object) && !ul_device_is_troubled(device))
        build_and_validate(object);

    /* A lost device rejects nothing, so its answer is worthless. */
    if (ul_device_is_troubled(device))
        return;
    object->created = true;
    if (!ul_trap_sprung() && object->class->accept && !object->class->accept(object))
        ul_device_fail_for_memory(device);
    if (ul_trap_sprung())
        reject(device, object, ul_trap_message());
    /* A command buffer is checked again with its submission. */
    else if (ul_quirk.errors_come_late && object->class->type != UL_CommandBuffer)
        ul_check_attach(device->late_errors.of_the_call, &object->check, object, reject);
}

const char UL_NO_ROOM[] = "the GPU's memory is still taken by the device that timed out";

void ul_fail_to_restore(ul_device *device, const char *what)
{
    char reason[256];
    unlost_status status = ul_trap_summary(reason, sizeof reason);
    if (status == UNLOST_ERROR_OUT_OF_MEMORY && ul_old_device_lingers(device))
        ul_device_mark_lost(device, UL_NO_ROOM);
    else
        ul_device_fail(device, status, "%s: %s", what, reason);
}

void ul_object_fail_to_restore(ul_object *object)
{
    char what[sizeof(ul_name) + 32];
    (void)snprintf(what, sizeof what, "%s could not be restored", ul_name_of(object).text);
    ul_fail_to_restore(object->device, what);
}

static void fail_late(ul_device *device, void *object, const char *message)
{
    (void)device;
    ul_trap trap;
    ul_trap_open(&trap);
    ul_trap_catch(WGPUErrorType_Validation, UL_TEXT(message));
    ul_object_fail_to_restore(object);
    ul_trap_close(&trap);
}

static ul_check *check_again(ul_object *object)
{
    if (!ul_quirk.errors_come_late || object->class->type == UL_CommandBuffer)
        return NULL;
    if (object->check)
        return ul_check_resume(object->check);
    ul_check *check = ul_check_begin(object->device, ul_scopes_for(object->class->type), false);
    ul_check_attach(check, NULL, object, fail_late);
    return check;
}

static void build_and_fill(ul_object *object)
{
    build(object, !object->rejected);
    if (object->twin && !ul_trap_sprung() && !object->rejected && object->class->fill)
        object->class->fill(object);
}

static bool is_short_of_memory(const ul_object *object)
{
    char reason[32];
    return ul_trap_sprung() && !object->rejected && !ul_device_is_troubled(object->device) &&
           ul_trap_summary(reason, sizeof reason) == UNLOST_ERROR_OUT_OF_MEMORY;
}

/* After a reset, every program on the machine wants its memory back at once, and an old device of
 * our own may still hold some. Failing would lose everything, so this is worth a stall. */
static void outlast_shortage(ul_object *object)
{
    const ul_settings *settings = &object->device->settings;
    const uint64_t start = ul_now_ms();
    for (uint64_t attempts = 1; is_short_of_memory(object) && attempts != settings->attempts;
         attempts++) {
        const uint64_t waited = ul_now_ms() - start;
        if (object->device->destroying)
            ul_device_fail(object->device, UNLOST_ERROR_DEVICE_LOST, UL_DESTROYED);
        if (waited >= settings->deadline_ms || ul_device_must_end(object->device) ||
            ul_old_device_lingers(object->device))
            return;
        ul_trap_clear();
        ul_object_drop_twin(object);
        const uint64_t pause_ms = ul_min(waited + 1, settings->retry_delay_ms);
        ul_wait(object->device,
                (ul_until){.deadline = ul_now() + pause_ms * UL_MILLISECOND, .keep_lock = true});
        build_and_fill(object);
    }
}

bool ul_object_rebuild(ul_object *object)
{
    ul_device *device = object->device;
    if (object->made_from->foreign || (ul_quirk.errors_come_late && object->rejected)) {
        raise_invalid(object);
        return false;
    }
    if (ul_device_is_troubled(device) || !all_parts_current(object))
        return false;

    /* The program has heard of any error that this repeats. */
    ul_trap trap;
    ul_trap_open(&trap);
    ul_check *check = check_again(object);
    build_and_fill(object);
    if (UL_MAY_BLOCK && is_short_of_memory(object))
        outlast_shortage(object);
    if (check)
        ul_check_end(check, NULL);
    bool as_before = ul_trap_sprung() == object->rejected;
    if (!as_before && !object->rejected && !ul_device_is_troubled(device))
        ul_object_fail_to_restore(object);
    ul_trap_close(&trap);

    if (!as_before && object->rejected) {
        /* It was refused for a passing reason, and nothing has been kept for it. */
        ul_object_drop_twin(object);
        raise_invalid(object);
    } else if (!object->users) {
        ul_twin_borrow(object);
    }
    return object->twin && !ul_device_is_troubled(device);
}

void ul_twin_borrow(ul_object *object)
{
    ul_object **slot = (ul_object **)ul_array_push(&object->device->borrowed, sizeof(ul_object *));
    if (!slot) {
        ul_device_fail_for_memory(object->device);
        ul_object_drop_twin(object);
        return;
    }
    ul_object_hold(object);
    *slot = object;
}

void ul_twins_return(ul_device *device, bool (*keep)(ul_object *object, void *context),
                     void *context)
{
    size_t kept = 0;
    UL_ARRAY_EACH (ul_object *, slot, &device->borrowed) {
        ul_object *object = *slot;
        if (keep && keep(object, context)) {
            UL_ARRAY_AT(ul_object *, &device->borrowed, kept++) = object;
            continue;
        }
        if (object->users && object->class->destroy_twin)
            object->class->destroy_twin(object);
        else
            ul_object_drop_twin(object);
        ul_object_let_go(object);
    }
    device->borrowed.count = kept;
}
