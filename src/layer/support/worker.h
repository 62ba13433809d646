/* One job on a thread of its own. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct ul_worker {
    void (*job)(void *context);
    void *context;
    pthread_t thread;
    bool threaded;
    atomic_bool done;
} ul_worker;

/* Those that the process may use, less one for the caller. */
size_t ul_spare_cores(void);

/* Does the job at once if it is not worth a thread, or none can be had. */
void ul_worker_start(ul_worker *worker, void (*job)(void *), void *context, bool worth_a_thread);
/* Harmless on a zeroed worker. */
void ul_worker_join(ul_worker *worker);
