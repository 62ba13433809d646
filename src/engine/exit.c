/* A program may end with a live engine. The driver's threads would then go on with its last frames
 * while exit() destroys the driver's own globals under them. */
#include <SDL3/SDL_timer.h>
#include <pthread.h>
#include <unistd.h>
#include <wgpu.h>

#include "common/clock.h"
#include "engine/state.h"

enum {
    LONGEST_WAIT_S = 10
};

/* The C library's hook for C++'s thread_local. Unlike atexit, it comes before the destructors that
 * a driver registers later, as its compiler first needs each global.
 * NOLINTBEGIN(bugprone-reserved-identifier) */
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *library);
extern void *__dso_handle;
/* NOLINTEND(bugprone-reserved-identifier) */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, unlost_engine) live = TAILQ_HEAD_INITIALIZER(live);

static void let_gpu_finish(unlost_engine *engine)
{
    const uint64_t deadline = ul_now() + LONGEST_WAIT_S * UL_SECOND;
    engine->exiting = true;
    while (ul_device_is_here(engine) && !wgpuDevicePoll(engine->device, false, NULL) &&
           ul_now() < deadline)
        SDL_DelayNS(UL_MILLISECOND);
    /* A replay may be on the GPU, and nobody is left to see a recovery through. */
    if (unlost_get_state(engine->device) == UNLOST_LOST)
        wgpuDeviceDestroy(engine->device);
    engine->exiting = false;
}

static void unlist(unlost_engine *engine)
{
    if (engine->link.tqe_prev)
        TAILQ_REMOVE(&live, engine, link);
    engine->link.tqe_prev = NULL;
}

static unlost_engine *take_own_engine(void)
{
    pthread_mutex_lock(&lock);
    unlost_engine *engine = TAILQ_FIRST(&live);
    while (engine && !pthread_equal(engine->thread, pthread_self()))
        engine = TAILQ_NEXT(engine, link);
    if (engine)
        unlist(engine);
    pthread_mutex_unlock(&lock);
    return engine;
}

static void on_thread_exit(void *process)
{
    if ((pid_t)(intptr_t)process != getpid())
        return; /* A fork has none of the driver's threads. */
    for (unlost_engine *engine; (engine = take_own_engine());)
        let_gpu_finish(engine);
}

void ul_exit_watch(unlost_engine *engine)
{
    static _Thread_local pid_t hooked;
    if (hooked != getpid()) {
        hooked = getpid();
        __cxa_thread_atexit_impl(on_thread_exit, (void *)(intptr_t)hooked, (void *)&__dso_handle);
    }
    engine->thread = pthread_self();
    pthread_mutex_lock(&lock);
    TAILQ_INSERT_TAIL(&live, engine, link);
    pthread_mutex_unlock(&lock);
}

void ul_exit_forget(unlost_engine *engine)
{
    pthread_mutex_lock(&lock);
    const bool watched = engine->link.tqe_prev != NULL;
    unlist(engine);
    pthread_mutex_unlock(&lock);
    /* Destroying a device does not wait for its work, and the exit may come next. */
    if (watched)
        let_gpu_finish(engine);
}
