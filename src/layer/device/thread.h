/* The device's thread. It has two jobs, and sleeps while there is neither.
 *
 *  - While work flows, it *ticks*: it watches for a hang, and calls the device's tick hook.
 *  - It runs a recovery's steps for a thread of the program's, which waits meanwhile and runs the
 *    program's callbacks for it. The two take turns, and the device's lock goes with the turn.
 *
 * Where there is no such thread, each function does its work on the caller's. */
#pragma once

#include "layer/base/events.h"
#include "layer/device/object.h"

#include <pthread.h>

#define UL_TICK (25 * UL_MILLISECOND)

typedef void ul_turn(ul_device *device, void *context);

typedef struct ul_thread {
    pthread_t id;
    bool exists;

    pthread_mutex_t lock; /* Over the rest. Taken after the device's. */
    pthread_cond_t changed;
    bool stopping;
    _Atomic uint64_t next_tick;
    uint64_t turns;    /* Odd while it is the turn of the device's thread. */
    ul_turn *function; /* What the turn is for; NULL if it is being handed back. */
    void *context;
    ul_event_list events; /* They go with the turn. */
} ul_thread;

void ul_thread_init(ul_thread *thread);
void ul_thread_start(ul_device *device);
/* Without the device's lock. */
void ul_thread_dispose(ul_device *device);

/* The rest need the device's lock, and these two release it in between. */
void ul_run_on_device_thread(ul_device *device, ul_turn *function, void *context);
/* From inside that: for whatever calls the program. */
void ul_run_on_program_thread(ul_device *device, ul_turn *function, void *context);

/* Has it tick no later than `time`. */
void ul_tick_by(ul_device *device, uint64_t time);
