/* Verdicts that come after the call has returned, as in a browser. Only if UL_LATE_VERDICTS.
 *
 * Backend calls are bracketed by a *hearing*: an error scope of the backend's. Its subject counts
 * as accepted meanwhile, but nothing is thrown away on that account. An error is believed at once.
 * A lost device rejects nothing, so no error is believed only once a later map has succeeded. A
 * loss *adjourns* the hearings that are left, and each is resumed when its subject is made again.
 *
 * The *docket* holds hearings in the program's order, with whatever must wait its turn behind them.
 */
#pragma once

#include "layer/backend/ticket.h"
#include "layer/objects/events.h"
#include "layer/objects/object.h"

typedef struct ul_hearing ul_hearing;

typedef struct ul_docket {
    ul_link hearings;
    ul_link unanswered, unproven; /* Each in the backend's order. */
    ul_hearing *of_the_call;      /* The program's call that is being made. */
    WGPUBuffer probe;
    ul_ticket *proof;
    uint64_t proofs_sent;
} ul_docket;

typedef enum ul_scopes {
    UL_VALIDATION_SCOPE,
    UL_ALL_SCOPES,
    UL_NO_SCOPE
} ul_scopes;

typedef void ul_rejection(ul_device *device, void *subject, const char *message);

/* What happens in its turn. */
typedef struct ul_sequel {
    void (*run)(const struct ul_sequel *sequel);
    ul_object *target; /* Held. */
    ul_event *event;
    uint64_t number;
} ul_sequel;

void ul_docket_init(ul_docket *docket);
/* Acts on the answers that have come. */
void ul_docket_advance(ul_device *device);
/* For a connection that is given up. */
void ul_docket_adjourn(ul_device *device);
/* Ends the adjourned hearings, as if with no error. The docket must then be advanced. */
void ul_docket_dismiss(ul_device *device);
/* False if nothing is before it, or memory is short: the caller then runs it. */
bool ul_docket_add(ul_device *device, ul_sequel sequel);

/* NULL, with the device failed, when memory is short. The other functions accept that. `reported`:
 * the program hears of an error. */
ul_hearing *ul_hearing_open(ul_device *device, ul_scopes scopes, bool reported);
ul_hearing *ul_hearing_resume(ul_hearing *hearing);
/* `*slot` points to the hearing until it is decided, so it tells that the subject is in doubt. With
 * no slot, the subject is an object, which is held, and the hearing is never resumed. */
void ul_hearing_concern(ul_hearing *hearing, ul_hearing **slot, void *subject,
                        ul_rejection *on_rejection);
/* Takes over `error`, which may be NULL: one of ours, that stands unless the backend has its own.
 */
void ul_hearing_close(ul_hearing *hearing, ul_event *error);
/* For a subject that is going away. Accepts NULL. */
void ul_hearing_forget(ul_hearing *hearing);

/* An error scope costs a round trip, so only what can run out of memory or fail to compile has all.
 */
static inline ul_scopes ul_scopes_for(ul_type type)
{
    bool fallible = type == UL_Buffer || type == UL_Texture || type == UL_QuerySet ||
                    type == UL_ComputePipeline || type == UL_RenderPipeline;
    return fallible ? UL_ALL_SCOPES : UL_VALIDATION_SCOPE;
}
