#include "layer/objects/docket.h"

#include "layer/objects/connection.h"

#include <stdlib.h>

static const WGPUErrorFilter FILTERS[] = {WGPUErrorFilter_Validation, WGPUErrorFilter_OutOfMemory,
                                          WGPUErrorFilter_Internal};

typedef enum stage {
    OPEN,
    UNANSWERED,
    UNPROVEN,
    ADJOURNED,
    DECIDED
} stage;

struct ul_hearing {
    ul_link in_docket, in_stage;
    ul_device *device;
    stage stage;
    size_t scope_count;
    ul_ticket *scopes[UL_COUNT(FILTERS)];
    uint64_t proof; /* The first that is sent after its answers. */

    ul_hearing **slot;
    void *subject;
    ul_rejection *on_rejection;
    bool reported;
    ul_event *error;
    ul_sequel sequel;
};

#define STAGED(link) UL_CONTAINER(link, ul_hearing, in_stage)

void ul_docket_init(ul_docket *docket)
{
    ul_list_init(&docket->hearings);
    ul_list_init(&docket->unanswered);
    ul_list_init(&docket->unproven);
}

static ul_hearing *append(ul_device *device)
{
    ul_hearing *hearing = calloc(1, sizeof *hearing);
    if (!hearing) {
        ul_device_fail_for_memory(device);
        return NULL;
    }
    hearing->device = device;
    ul_list_append(&device->docket.hearings, &hearing->in_docket);
    return hearing;
}

static void move_to(ul_hearing *hearing, stage next)
{
    ul_link_remove(&hearing->in_stage);
    for (size_t i = 0; i < hearing->scope_count; i++) {
        ul_ticket_drop(hearing->scopes[i]);
        hearing->scopes[i] = NULL;
    }
    hearing->stage = next;
}

static void decide(ul_hearing *hearing)
{
    ul_object *held = hearing->slot ? NULL : hearing->subject;
    move_to(hearing, DECIDED);
    if (hearing->slot)
        *hearing->slot = NULL;
    if (!hearing->error || !hearing->reported) {
        ul_link_remove(&hearing->in_docket);
        ul_event_free(hearing->error);
        free(hearing);
    }
    if (held)
        ul_object_let_go(held);
}

static void adjourn(ul_hearing *hearing)
{
    if (hearing->slot)
        move_to(hearing, ADJOURNED);
    else
        decide(hearing);
}

ul_hearing *ul_hearing_open(ul_device *device, ul_scopes scopes, bool reported)
{
    ul_hearing *hearing = append(device);
    if (!hearing)
        return NULL;
    hearing->scope_count = scopes == UL_ALL_SCOPES ? UL_COUNT(FILTERS) : scopes != UL_NO_SCOPE;
    hearing->reported = reported;
    return ul_hearing_resume(hearing);
}

ul_hearing *ul_hearing_resume(ul_hearing *hearing)
{
    const ul_device *device = hearing->device;
    move_to(hearing, OPEN);
    for (size_t i = 0; i < UL_COUNT(FILTERS); i++)
        if (i < hearing->scope_count && !device->gpu.coasting)
            ul_gpu.DevicePushErrorScope(device->base.twin, FILTERS[i]);
    return hearing;
}

void ul_hearing_concern(ul_hearing *hearing, ul_hearing **slot, void *subject,
                        ul_rejection *on_rejection)
{
    if (!hearing)
        return;
    hearing->slot = slot;
    hearing->subject = subject;
    hearing->on_rejection = on_rejection;
    if (slot)
        *slot = hearing;
    else
        ul_object_hold(subject);
}

void ul_hearing_close(ul_hearing *hearing, ul_event *error)
{
    if (!hearing) {
        ul_event_free(error);
        return;
    }
    ul_device *device = hearing->device;
    hearing->error = error;
    if (device->gpu.coasting || !hearing->scope_count) {
        adjourn(hearing);
        return;
    }
    for (size_t i = hearing->scope_count; i-- > 0;)
        if (!(hearing->scopes[i] = ul_ticket_for_scope(device->base.twin)))
            ul_device_fail_for_memory(device);
    hearing->stage = UNANSWERED;
    ul_list_append(&device->docket.unanswered, &hearing->in_stage);
}

void ul_hearing_forget(ul_hearing *hearing)
{
    if (!hearing)
        return;
    *hearing->slot = NULL;
    hearing->slot = NULL;
    hearing->subject = NULL;
    if (hearing->stage == ADJOURNED)
        decide(hearing);
}

static void reject(ul_hearing *hearing, const ul_ticket *scope)
{
    ul_event_free(hearing->error);
    hearing->error = ul_event_new((ul_callback){0});
    if (hearing->error)
        ul_event_set(hearing->error, (ul_outcome){.error = (WGPUErrorType)scope->status,
                                                  .message = ul_ticket_message(scope)});
    else
        ul_device_fail_for_memory(hearing->device);
    if (hearing->subject)
        hearing->on_rejection(hearing->device, hearing->subject, ul_ticket_message(scope));
    decide(hearing);
}

/* For the first that is unanswered. False if its answers have yet to come, or never will. */
static bool take_answers(ul_docket *docket)
{
    ul_hearing *hearing = STAGED(docket->unanswered.next);
    const ul_ticket *refused = NULL;
    for (size_t i = hearing->scope_count; i-- > 0;) {
        const ul_ticket *scope = hearing->scopes[i];
        if (!scope || scope->answer == UL_UNANSWERED)
            return false;
        if (scope->status == WGPUErrorType_Unknown) {
            ul_device_mark_lost(hearing->device, "an error scope went unanswered");
            return false;
        }
        refused = scope->answer == UL_REFUSED ? scope : refused;
    }
    ul_list_take_first(&docket->unanswered);
    if (refused) {
        reject(hearing, refused);
    } else {
        move_to(hearing, UNPROVEN);
        hearing->proof = docket->proofs_sent + 1;
        ul_list_append(&docket->unproven, &hearing->in_stage);
    }
    return true;
}

/* No work uses the probe, so its map waits for none. */
static void send_proof(ul_device *device)
{
    ul_docket *docket = &device->docket;
    if (!docket->probe)
        docket->probe = ul_make_buffer(device, "unlost probe", WGPUBufferUsage_MapRead, 4);
    docket->proof = ul_ticket_for_map(docket->probe, WGPUMapMode_Read, 0, 4);
    docket->proofs_sent++;
    if (!docket->proof)
        ul_device_fail_for_memory(device);
}

static void take_proof(ul_device *device)
{
    ul_docket *docket = &device->docket;
    bool alive = docket->proof->answer == UL_GRANTED;
    ul_ticket_drop(docket->proof);
    docket->proof = NULL;
    if (!alive) {
        ul_device_mark_lost(device, "a map failed");
        return;
    }
    ul_gpu.BufferUnmap(docket->probe);
    while (!ul_list_is_empty(&docket->unproven) &&
           STAGED(docket->unproven.next)->proof <= docket->proofs_sent)
        decide(STAGED(ul_list_take_first(&docket->unproven)));
}

static void report_in_order(ul_device *device)
{
    while (!ul_list_is_empty(&device->docket.hearings)) {
        ul_hearing *first = UL_CONTAINER(device->docket.hearings.next, ul_hearing, in_docket);
        if (first->stage != DECIDED)
            return;
        ul_list_take_first(&device->docket.hearings);
        if (first->error) {
            ul_error_report(&device->errors, first->error);
        } else {
            first->sequel.run(&first->sequel);
            ul_object_let_go(first->sequel.target);
        }
        free(first);
    }
}

void ul_docket_advance(ul_device *device)
{
    ul_docket *docket = &device->docket;
    while (!ul_list_is_empty(&docket->unanswered) && take_answers(docket))
        continue;
    if (docket->proof && docket->proof->answer != UL_UNANSWERED)
        take_proof(device);
    if (!docket->proof && !ul_list_is_empty(&docket->unproven) && !ul_device_is_troubled(device))
        send_proof(device);
    report_in_order(device);
}

void ul_docket_adjourn(ul_device *device)
{
    ul_docket *docket = &device->docket;
    while (!ul_list_is_empty(&docket->unproven))
        adjourn(STAGED(ul_list_take_first(&docket->unproven)));
    while (!ul_list_is_empty(&docket->unanswered))
        adjourn(STAGED(ul_list_take_first(&docket->unanswered)));
    ul_ticket_drop(docket->proof);
    ul_backend_release(UL_Buffer, docket->probe);
    docket->proof = NULL;
    docket->probe = NULL;
}

void ul_docket_dismiss(ul_device *device)
{
    /* An adjourned hearing holds nothing, so deciding one frees no other. */
    UL_LIST_EACH (link, &device->docket.hearings) {
        ul_hearing *hearing = UL_CONTAINER(link, ul_hearing, in_docket);
        if (hearing->stage == ADJOURNED)
            decide(hearing);
    }
}

bool ul_docket_add(ul_device *device, ul_sequel sequel)
{
    ul_hearing *turn = ul_list_is_empty(&device->docket.hearings) ? NULL : append(device);
    if (!turn)
        return false;
    turn->stage = DECIDED;
    turn->sequel = sequel;
    ul_object_hold(sequel.target);
    return true;
}
