/* The layer's own threads. They block all signals, and never run the program's callbacks. */
#pragma once

#include "layer/support/list.h"

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* False if none can be had, as in a page. */
bool ul_thread_spawn(pthread_t *thread, void (*run)(void *context), void *context);
bool ul_is_own_thread(void);
/* How many forks lie between this process and the one that loaded the layer. A child inherits our
 * memory, but neither our threads nor a driver that it may use. */
unsigned ul_fork_count(void);

/* Bracket what a thread of ours does unasked, since the driver's exit handlers may unmap what it
 * uses. The process's exit waits a moment for that. False once it is exiting. */
bool ul_background_begin(void);
void ul_background_end(void);

/* Independent pieces of work, shared among a few threads that sleep otherwise. */
typedef struct ul_job {
    void (*run)(void *context, size_t piece);
    void *context;
    size_t pieces;
    bool needs_stack; /* The caller's may be small, so it does not help if it need not. */

    ul_link link;
    size_t taken, done;
} ul_job;

/* The caller may do other things before it finishes the job. */
void ul_job_start(ul_job *job);
void ul_job_finish(ul_job *job);
