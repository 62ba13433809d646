#include "layer/device/task.h"

#include "layer/support/worker.h"

#include <stdlib.h>

enum {
    RUNNING,
    DONE,
    DROPPED
};

static void free_task(ul_task *task)
{
    ul_device *device = task->device;
    task->clean_up(task);
    free(task);
    ul_object_let_go(&device->base);
}

static void run(void *context)
{
    ul_task *task = context;
    bool wanted = ul_background_begin();
    task->run(task);
    if (atomic_exchange(&task->stage, DONE) == DROPPED)
        free_task(task);
    else
        pthread_cond_broadcast(&task->device->changed);
    if (wanted)
        ul_background_end();
}

void ul_task_start(ul_task *task, ul_device *device)
{
    task->device = device;
    ul_object_hold(&device->base);
    task->threaded = ul_thread_spawn(&task->thread, run, task);
    if (!task->threaded)
        run(task);
}

bool ul_task_is_done(const ul_task *task)
{
    return task->stage == DONE;
}

void ul_task_drop(ul_task *task)
{
    if (!task)
        return;
    pthread_t thread = task->thread;
    if (UL_HAS_THREADS && atomic_exchange(&task->stage, DROPPED) == RUNNING) {
        pthread_detach(thread);
        return;
    }
    if (UL_HAS_THREADS && task->threaded)
        pthread_join(thread, NULL);
    free_task(task);
}
