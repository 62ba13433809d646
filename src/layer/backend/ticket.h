/* The answer to one asynchronous backend call. The backend may call back on any thread, inside any
 * call and after we stopped caring, so its callbacks only ever fill in a ticket. */
#pragma once

#include "layer/backend/backend.h"

#include <stdatomic.h>

typedef enum ul_answer {
    UL_UNANSWERED,
    UL_GRANTED,
    UL_REFUSED
} ul_answer;

typedef struct ul_ticket {
    _Atomic ul_answer answer;
    atomic_int owners;
    /* The rest is valid once there is an answer. */
    int status;
    ul_type type;
    void *result; /* Released with the ticket, unless it is taken. */
    char *message;

    /* Optional, and only without UL_HAS_THREADS, where nothing else runs while the answer comes. */
    void (*then)(void *context);
    void *context;
} ul_ticket;

/* Each returns NULL, without calling the backend, when memory is short. If UL_MAY_BLOCK, the first
 * two wait for the answer. */
ul_ticket *ul_ticket_for_adapter(WGPUInstance instance, const WGPURequestAdapterOptions *options);
ul_ticket *ul_ticket_for_device(WGPUAdapter adapter, const WGPUDeviceDescriptor *descriptor);
ul_ticket *ul_ticket_for_map(WGPUBuffer buffer, WGPUMapMode mode, size_t offset, size_t size);
ul_ticket *ul_ticket_for_work(WGPUQueue queue);
/* Pops the scope in any case. Granted if it caught nothing; otherwise `status` is the error's type.
 */
ul_ticket *ul_ticket_for_scope(WGPUDevice device);

void *ul_ticket_take_result(ul_ticket *ticket);
const char *ul_ticket_message(const ul_ticket *ticket);
/* Accepts NULL. */
void ul_ticket_drop(ul_ticket *ticket);
