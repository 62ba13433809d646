#include "layer/api/backend_request.h"

#include <stdlib.h>

typedef struct waiting {
    ul_backend_request request;
    ul_event *event;
} waiting;

static void on_answer(void *context)
{
    waiting *self = context;
    ul_event_settle(self->event, self->request.conclude(&self->request));
    ul_ticket_drop(self->request.ticket);
    free(self);
}

WGPUFuture ul_backend_request_answer(ul_backend_request request)
{
    ul_ticket *ticket = request.ticket;
    bool late = ul_quirk.requests_are_answered_late && ticket && ticket->answer == UL_UNANSWERED;
    waiting *self = late ? malloc(sizeof *self) : NULL;
    ul_event *event = self ? ul_event_promise(request.callback) : NULL;
    if (event) {
        *self = (waiting){request, event};
        ticket->then = on_answer;
        ticket->context = self;
        return (WGPUFuture){event->future};
    }
    free(self);
    WGPUFuture future = ul_callback_fire(request.callback, request.conclude(&request));
    ul_ticket_drop(ticket);
    return future;
}
