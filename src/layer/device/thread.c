#include "layer/device/thread.h"

#include "common/clock.h"
#include "layer/device/device.h"
#include "layer/support/worker.h"

void ul_thread_init(ul_thread *thread)
{
    pthread_mutex_init(&thread->lock, NULL);
    ul_condition_init(&thread->changed);
    thread->next_tick = UL_NEVER;
}

static void sleep_until(ul_thread *thread, uint64_t time)
{
    struct timespec deadline = ul_timespec(time);
    if (time == UL_NEVER)
        pthread_cond_wait(&thread->changed, &thread->lock);
    else
        pthread_cond_timedwait(&thread->changed, &thread->lock, &deadline);
}

/* Releases the device's lock. Returns the number of the turn that it has begun. */
static uint64_t give_turn(ul_device *device, ul_turn *function, void *context)
{
    ul_thread *thread = &device->thread;
    ul_device_release_lock(device);
    pthread_mutex_lock(&thread->lock);
    thread->function = function;
    thread->context = context;
    if (ul_is_own_thread())
        thread->events = ul_events_take();
    uint64_t turn = ++thread->turns;
    pthread_mutex_unlock(&thread->lock);
    pthread_cond_broadcast(&thread->changed);
    return turn;
}

/* Takes the device's lock, and does what the turn is for. False if that was nothing. */
static bool take_turn(ul_device *device)
{
    ul_thread *thread = &device->thread;
    ul_device_take_lock(device, UL_NEVER);
    ul_events_give(thread->events);
    thread->events = (ul_event_list){0};
    ul_turn *function = thread->function;
    if (function)
        function(device, thread->context);
    return function != NULL;
}

/* The other thread may be waiting for the GPU, so this one watches for a hang meanwhile. */
static void await_turn(ul_device *device, uint64_t given)
{
    ul_thread *thread = &device->thread;
    pthread_mutex_lock(&thread->lock);
    while (thread->turns == given) {
        sleep_until(thread, ul_now() + 4 * UL_TICK);
        ul_watchdog_look(device);
    }
    pthread_mutex_unlock(&thread->lock);
}

static void run_on_other(ul_device *device, ul_turn *function, void *context)
{
    await_turn(device, give_turn(device, function, context));
    while (take_turn(device))
        await_turn(device, give_turn(device, NULL, NULL));
}

void ul_run_on_device_thread(ul_device *device, ul_turn *function, void *context)
{
    assert(!ul_is_own_thread());
    if (device->thread.exists)
        run_on_other(device, function, context);
    else
        function(device, context);
}

void ul_run_on_program_thread(ul_device *device, ul_turn *function, void *context)
{
    if (ul_is_own_thread())
        run_on_other(device, function, context);
    else
        function(device, context);
}

static void tick(ul_device *device)
{
    if (!ul_background_begin()) {
        device->thread.next_tick = UL_NEVER;
        return;
    }
    ul_watchdog_look(device);
    /* Whoever has the lock may be stuck in the driver, and then only the watchdog can help. */
    if (ul_device_take_lock(device, ul_now() + UL_TICK)) {
        device->thread.next_tick = UL_NEVER;
        ul_tick_by(device, device->hooks->tick(device));
        ul_device_release_lock(device);
    }
    ul_background_end();
}

static void run(void *context)
{
    ul_device *device = context;
    ul_thread *thread = &device->thread;
    pthread_mutex_lock(&thread->lock);
    while (!thread->stopping) {
        bool my_turn = thread->turns % 2;
        if (!my_turn && ul_now() < thread->next_tick) {
            sleep_until(thread, thread->next_tick);
            continue;
        }
        pthread_mutex_unlock(&thread->lock);
        ul_events_defer();
        if (my_turn) {
            take_turn(device);
            give_turn(device, NULL, NULL);
        } else {
            tick(device);
        }
        ul_events_resume();
        pthread_mutex_lock(&thread->lock);
    }
    pthread_mutex_unlock(&thread->lock);
}

void ul_thread_start(ul_device *device)
{
    device->thread.exists = ul_thread_spawn(&device->thread.id, run, device);
}

void ul_thread_dispose(ul_device *device)
{
    ul_thread *thread = &device->thread;
    if (UL_HAS_THREADS && thread->exists) {
        pthread_mutex_lock(&thread->lock);
        thread->stopping = true;
        pthread_cond_broadcast(&thread->changed);
        pthread_mutex_unlock(&thread->lock);
        pthread_join(thread->id, NULL);
    }
    pthread_cond_destroy(&thread->changed);
    pthread_mutex_destroy(&thread->lock);
}

void ul_tick_by(ul_device *device, uint64_t time)
{
    ul_thread *thread = &device->thread;
    assert(ul_device_is_locked(device));
    if (!UL_HAS_THREADS || time >= atomic_load_explicit(&thread->next_tick, memory_order_relaxed))
        return;
    pthread_mutex_lock(&thread->lock);
    thread->next_tick = time;
    pthread_mutex_unlock(&thread->lock);
    pthread_cond_broadcast(&thread->changed);
}
