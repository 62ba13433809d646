#include "layer/device/late_errors.h"

#include "common/clock.h"
#include "layer/device/connection.h"

#include <stdlib.h>

static const WGPUErrorFilter FILTERS[] = {WGPUErrorFilter_Validation, WGPUErrorFilter_OutOfMemory,
                                          WGPUErrorFilter_Internal};

enum {
    PROOF_INTERVAL_MS = 50 /* While nothing waits, since a proof costs a round trip. */
};

typedef enum stage {
    OPEN,
    UNANSWERED,
    UNPROVEN,
    SUSPENDED,
    RESOLVED
} stage;

struct ul_check {
    ul_link in_order, in_stage;
    ul_device *device;
    stage stage;
    size_t scope_count;
    ul_ticket *scopes[UL_COUNT(FILTERS)];
    uint64_t proof; /* The first that is sent after its answers. */

    ul_check **slot;
    void *subject;
    ul_rejection *on_rejection;
    bool reported, proof_waived;
    ul_event *error;
    ul_ordered_call ordered;
};

#define STAGED(link) UL_CONTAINER(link, ul_check, in_stage)

void ul_late_errors_init(ul_late_errors *late)
{
    ul_list_init(&late->checks);
    ul_list_init(&late->unanswered);
    ul_list_init(&late->unproven);
}

static ul_check *append(ul_device *device)
{
    ul_check *check = calloc(1, sizeof *check);
    if (!check) {
        ul_device_fail_for_memory(device);
        return NULL;
    }
    check->device = device;
    ul_list_append(&device->late_errors.checks, &check->in_order);
    return check;
}

static void move_to(ul_check *check, stage next)
{
    ul_link_remove(&check->in_stage);
    for (size_t i = 0; i < check->scope_count; i++) {
        ul_ticket_drop(check->scopes[i]);
        check->scopes[i] = NULL;
    }
    check->stage = next;
}

static void resolve(ul_check *check)
{
    ul_object *held = check->slot ? NULL : check->subject;
    move_to(check, RESOLVED);
    if (check->slot)
        *check->slot = NULL;
    if (!check->error || !check->reported) {
        ul_link_remove(&check->in_order);
        ul_event_free(check->error);
        free(check);
    } else {
        check->device->late_errors.waiting++;
    }
    if (held)
        ul_object_let_go(held);
}

static void suspend(ul_check *check)
{
    if (check->slot)
        move_to(check, SUSPENDED);
    else
        resolve(check);
}

ul_check *ul_check_begin(ul_device *device, ul_scopes scopes, bool reported)
{
    ul_check *check = append(device);
    if (!check)
        return NULL;
    check->scope_count = scopes == UL_NO_SCOPE ? 0 : (size_t)scopes + 1;
    check->reported = reported;
    return ul_check_resume(check);
}

ul_check *ul_check_resume(ul_check *check)
{
    const ul_device *device = check->device;
    move_to(check, OPEN);
    for (size_t i = 0; i < UL_COUNT(FILTERS); i++)
        if (i < check->scope_count && !device->gpu.inert)
            ul_gpu.DevicePushErrorScope(device->base.twin, FILTERS[i]);
    return check;
}

void ul_check_attach(ul_check *check, ul_check **slot, void *subject, ul_rejection *on_rejection)
{
    if (!check)
        return;
    check->slot = slot;
    check->subject = subject;
    check->on_rejection = on_rejection;
    if (slot)
        *slot = check;
    else
        ul_object_hold(subject);
}

void ul_check_waive_proof(ul_check *check)
{
    if (check)
        check->proof_waived = true;
}

void ul_check_end(ul_check *check, ul_event *error)
{
    if (!check) {
        ul_event_free(error);
        return;
    }
    ul_device *device = check->device;
    check->error = error;
    if (device->gpu.inert || !check->scope_count) {
        suspend(check);
        return;
    }
    for (size_t i = check->scope_count; i-- > 0;)
        if (!(check->scopes[i] = ul_ticket_for_scope(device->base.twin)))
            ul_device_fail_for_memory(device);
    check->stage = UNANSWERED;
    ul_list_append(&device->late_errors.unanswered, &check->in_stage);
}

void ul_check_detach(ul_check *check)
{
    if (!check)
        return;
    *check->slot = NULL;
    check->slot = NULL;
    check->subject = NULL;
    if (check->stage == SUSPENDED)
        resolve(check);
}

static void reject(ul_check *check, const ul_ticket *scope)
{
    ul_event_free(check->error);
    check->error = ul_event_new((ul_callback){0});
    if (check->error)
        ul_event_set(check->error, (ul_outcome){.error = (WGPUErrorType)scope->status,
                                                .message = ul_ticket_message(scope)});
    else
        ul_device_fail_for_memory(check->device);
    if (check->subject)
        check->on_rejection(check->device, check->subject, ul_ticket_message(scope));
    resolve(check);
}

/* For the first that is unanswered. False if its answers have yet to come, or never will. */
static bool take_answers(ul_late_errors *late)
{
    ul_check *check = STAGED(late->unanswered.next);
    const ul_ticket *refused = NULL;
    for (size_t i = check->scope_count; i-- > 0;) {
        const ul_ticket *scope = check->scopes[i];
        if (!scope || scope->answer == UL_UNANSWERED)
            return false;
        if (scope->status == WGPUErrorType_Unknown) {
            ul_device_mark_lost(check->device, "an error scope went unanswered");
            return false;
        }
        refused = scope->answer == UL_REFUSED ? scope : refused;
    }
    ul_list_take_first(&late->unanswered);
    if (refused) {
        reject(check, refused);
    } else if (check->proof_waived) {
        resolve(check);
    } else {
        move_to(check, UNPROVEN);
        check->proof = late->proofs_sent + 1;
        ul_list_append(&late->unproven, &check->in_stage);
    }
    return true;
}

/* No work uses the probe, so its map waits for none. */
static void send_proof(ul_device *device)
{
    ul_late_errors *late = &device->late_errors;
    uint64_t now = ul_now_ms();
    if (!late->waiting && now < late->proof_sent_at + PROOF_INTERVAL_MS) {
        ul_backend_wake_in(PROOF_INTERVAL_MS);
        return;
    }
    late->proof_sent_at = now;
    if (!late->probe)
        late->probe = ul_make_buffer(device, "unlost probe", WGPUBufferUsage_MapRead, 4);
    late->proof = ul_ticket_for_map(late->probe, WGPUMapMode_Read, 0, 4);
    late->proofs_sent++;
    if (!late->proof)
        ul_device_fail_for_memory(device);
}

static void take_proof(ul_device *device)
{
    ul_late_errors *late = &device->late_errors;
    bool alive = late->proof->answer == UL_GRANTED;
    ul_ticket_drop(late->proof);
    late->proof = NULL;
    if (!alive) {
        ul_device_mark_lost(device, "a map failed");
        return;
    }
    ul_gpu.BufferUnmap(late->probe);
    while (!ul_list_is_empty(&late->unproven) &&
           STAGED(late->unproven.next)->proof <= late->proofs_sent)
        resolve(STAGED(ul_list_take_first(&late->unproven)));
}

static void report_in_order(ul_device *device)
{
    while (!ul_list_is_empty(&device->late_errors.checks)) {
        ul_check *first = UL_CONTAINER(device->late_errors.checks.next, ul_check, in_order);
        if (first->stage != RESOLVED)
            return;
        ul_list_take_first(&device->late_errors.checks);
        device->late_errors.waiting--;
        if (first->error) {
            ul_error_report(&device->errors, first->error);
        } else {
            first->ordered.run(&first->ordered);
            ul_object_let_go(first->ordered.target);
        }
        free(first);
    }
}

void ul_late_errors_advance(ul_device *device)
{
    ul_late_errors *late = &device->late_errors;
    while (!ul_list_is_empty(&late->unanswered) && take_answers(late))
        continue;
    if (late->proof && late->proof->answer != UL_UNANSWERED)
        take_proof(device);
    if (!late->proof && !ul_list_is_empty(&late->unproven) && !ul_device_is_troubled(device))
        send_proof(device);
    report_in_order(device);
}

void ul_late_errors_suspend(ul_device *device)
{
    ul_late_errors *late = &device->late_errors;
    while (!ul_list_is_empty(&late->unproven))
        suspend(STAGED(ul_list_take_first(&late->unproven)));
    while (!ul_list_is_empty(&late->unanswered))
        suspend(STAGED(ul_list_take_first(&late->unanswered)));
    ul_ticket_drop(late->proof);
    ul_backend_release(UL_Buffer, late->probe);
    late->proof = NULL;
    late->probe = NULL;
}

void ul_late_errors_drop_suspended(ul_device *device)
{
    /* An suspended check holds nothing, so resolving one frees no other. */
    UL_LIST_EACH (link, &device->late_errors.checks) {
        ul_check *check = UL_CONTAINER(link, ul_check, in_order);
        if (check->stage == SUSPENDED)
            resolve(check);
    }
}

bool ul_late_errors_queue_call(ul_device *device, ul_ordered_call ordered)
{
    ul_check *turn = ul_list_is_empty(&device->late_errors.checks) ? NULL : append(device);
    if (!turn)
        return false;
    turn->stage = RESOLVED;
    turn->ordered = ordered;
    device->late_errors.waiting++;
    ul_object_hold(ordered.target);
    return true;
}
