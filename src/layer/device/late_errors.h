/* Errors that come after the call has returned, as in a browser (ul_quirk.errors_come_late).
 *
 * The backend calls for one subject are bracketed by a *check*: error scopes of the backend's. The
 * subject counts as accepted meanwhile, but nothing is thrown away on that account.
 *
 *  - An error is believed at once.
 *  - No error is believed only once a later map has succeeded, since a lost device rejects nothing.
 *  - A loss suspends the checks that are left. Each is resumed when its subject is made again.
 *
 * Errors reach the program in the order of its calls, so calls on its own error scopes queue here
 * too. */
#pragma once

#include "layer/backend/ticket.h"
#include "layer/base/events.h"
#include "layer/device/object.h"

typedef struct ul_check ul_check;

typedef struct ul_late_errors {
    ul_link checks;
    ul_link unanswered, unproven; /* Each in the backend's order. */
    ul_check *of_the_call;        /* The program's call that is being made. */
    WGPUBuffer probe;
    ul_ticket *proof;
    uint64_t proofs_sent, proof_sent_at;
    size_t waiting; /* Errors and calls that are behind a check. */
} ul_late_errors;

/* Each of the first three adds one. */
typedef enum ul_scopes {
    UL_VALIDATION_SCOPE,
    UL_MEMORY_SCOPES, /* For validation and for memory. */
    UL_ALL_SCOPES,
    UL_NO_SCOPE
} ul_scopes;

typedef void ul_rejection(ul_device *device, void *subject, const char *message);

/* A call that must come after the errors of all earlier ones. */
typedef struct ul_ordered_call {
    void (*run)(const struct ul_ordered_call *ordered);
    ul_object *target; /* Held. */
    ul_event *event;
    uint64_t number;
} ul_ordered_call;

void ul_late_errors_init(ul_late_errors *late);
/* Acts on the answers that have come. */
void ul_late_errors_advance(ul_device *device);
/* For a connection that is given up. */
void ul_late_errors_suspend(ul_device *device);
/* Ends the suspended checks, as if with no error. Call ul_late_errors_advance next. */
void ul_late_errors_drop_suspended(ul_device *device);
/* False if nothing is before it, or memory is short: the caller then runs it. */
bool ul_late_errors_queue_call(ul_device *device, ul_ordered_call ordered);

/* NULL, with the device failed, when memory is short. The other functions accept that. `reported`:
 * the program hears of an error. */
ul_check *ul_check_begin(ul_device *device, ul_scopes scopes, bool reported);
ul_check *ul_check_resume(ul_check *check);
/* `*slot` points to the check until it is resolved, so it tells that the subject is in doubt. With
 * no slot, the subject is an object, which is held, and the check is never resumed. */
void ul_check_attach(ul_check *check, ul_check **slot, void *subject, ul_rejection *on_rejection);
/* For a subject that ends in a map of its own, which fails if the device is lost. */
void ul_check_waive_proof(ul_check *check);
/* Takes over `error`, which may be NULL: one of ours, that stands unless the backend has its own.
 */
void ul_check_end(ul_check *check, ul_event *error);
/* For a subject that is going away. Accepts NULL. */
void ul_check_detach(ul_check *check);

/* An error scope costs a round trip, so only what can run out of memory or fail to compile has
 * more than one. */
static inline ul_scopes ul_scopes_for(ul_type type)
{
    if (type == UL_ComputePipeline || type == UL_RenderPipeline)
        return UL_ALL_SCOPES;
    return type == UL_Buffer || type == UL_Texture || type == UL_QuerySet ? UL_MEMORY_SCOPES
                                                                          : UL_VALIDATION_SCOPE;
}
