/* A driver call that may never return, such as a request for a device during a reset. It gets a
 * thread of its own, which can be left behind. */
#pragma once

#include "layer/device/device.h"

/* Its arguments and results follow it. It takes no device's lock. */
typedef struct ul_task {
    void (*run)(struct ul_task *task);
    void (*clean_up)(struct ul_task *task); /* Releases what it was given, and has not handed on. */

    ul_device *device; /* Held. */
    pthread_t thread;
    bool threaded;
    _Atomic int stage;
} ul_task;

/* Takes over `task`, which is from malloc. Without a thread, it runs it at once. */
void ul_task_start(ul_task *task, ul_device *device);
bool ul_task_is_done(const ul_task *task);
/* Frees it, now or when it is done. Accepts NULL. */
void ul_task_drop(ul_task *task);
