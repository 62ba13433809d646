#include "layer/api/petition.h"

#include <stdlib.h>

typedef struct waiting {
    ul_petition petition;
    ul_event *event;
} waiting;

static void on_answer(void *context)
{
    waiting *self = context;
    ul_event_settle(self->event, self->petition.conclude(&self->petition));
    ul_ticket_drop(self->petition.ticket);
    free(self);
}

WGPUFuture ul_petition_follow(ul_petition petition)
{
    ul_ticket *ticket = petition.ticket;
    bool late = !UL_MAY_BLOCK && ticket && ticket->answer == UL_UNANSWERED;
    waiting *self = late ? malloc(sizeof *self) : NULL;
    ul_event *event = self ? ul_event_promise(petition.callback) : NULL;
    if (event) {
        *self = (waiting){petition, event};
        ticket->then = on_answer;
        ticket->context = self;
        return (WGPUFuture){event->future};
    }
    free(self);
    WGPUFuture future = ul_callback_fire(petition.callback, petition.conclude(&petition));
    ul_ticket_drop(ticket);
    return future;
}
