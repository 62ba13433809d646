/* The loop, which goes on through a loss in everything but its frames. */
#include <SDL3/SDL_timer.h>
#include <stdlib.h>

#include "common/clock.h"
#include "engine/state.h"
#include "engine/window.h"

enum {
    MOST_FRAMES_IN_FLIGHT = 3,
    DEFAULT_SETTLE_MS = 60000,
    NAP_MS = 4,
    LONGEST_SLEEP_MS = 500,
    IDLE_TO_SLEEP = 4 /* A sleep lasts this fraction of the idle time before it. */
};

void unlost_engine_start(unlost_engine *engine)
{
    if (!engine->running) {
        engine->last_frame_ns = 0;
        engine->frame_requested = true;
    }
    engine->running = true;
}

void unlost_engine_stop(unlost_engine *engine)
{
    engine->running = false;
}

void unlost_engine_request_frame(unlost_engine *engine)
{
    engine->frame_requested = true;
    if (atomic_exchange(&engine->asleep, false))
        ul_windows_wake();
}

unlost_status unlost_engine_add_timer(unlost_engine *engine, uint32_t delay_ms,
                                      uint32_t (*fire)(void *userdata), void *userdata,
                                      unlost_error *error)
{
    if (!fire)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "a timer needs a function");
    ul_timer *timer = malloc(sizeof *timer);
    if (!timer)
        return ul_fail_for_memory(error);
    *timer = (ul_timer){
        .due_ns = ul_now() + delay_ms * UL_MILLISECOND, .fire = fire, .userdata = userdata};
    /* At the head, so that one added by a timer waits for the next turn. */
    TAILQ_INSERT_HEAD(&engine->timers, timer, link);
    return UNLOST_OK;
}

static void fire_timers(unlost_engine *engine)
{
    const uint64_t now = ul_now();
    for (ul_timer *next, *timer = TAILQ_FIRST(&engine->timers); timer; timer = next) {
        next = TAILQ_NEXT(timer, link);
        if (timer->due_ns > now)
            continue;
        const uint32_t again_ms = timer->fire(timer->userdata);
        timer->due_ns = now + again_ms * UL_MILLISECOND;
        if (!again_ms) {
            TAILQ_REMOVE(&engine->timers, timer, link);
            free(timer);
        }
    }
}

unlost_state ul_engine_service(unlost_engine *engine)
{
    ul_callbacks_enter(engine);
    ul_windows_poll(engine);
    fire_timers(engine);
    bool busy = false;
    unlost_context *context;
    TAILQ_FOREACH (context, &engine->contexts, link) {
        if (context->registered && context->desc.pump)
            busy |= context->desc.pump(context->desc.userdata);
    }
    engine->busy = busy;
    ul_recovery_follow(engine, unlost_pump(engine->device));
    ul_callbacks_leave(engine);
    return unlost_get_state(engine->device);
}

static bool has_work_under_way(const unlost_engine *engine)
{
    return engine->frames_in_flight || engine->busy || engine->phase != UL_NO_LOSS;
}

void ul_engine_nap(const unlost_engine *engine)
{
    SDL_DelayNS(has_work_under_way(engine) ? UL_MILLISECOND / 2 : NAP_MS * UL_MILLISECOND);
}

/* Pumps and WebGPU's callbacks have no way to wake the engine, but are likeliest to have news soon
 * after other work. So sleeps start short, and have an end. */
static void sleep_while_idle(unlost_engine *engine)
{
    const uint64_t now = ul_now();
    if (has_work_under_way(engine) || !engine->running)
        engine->active_ns = now;
    uint64_t until =
        now + SDL_min((now - engine->active_ns) / IDLE_TO_SLEEP, LONGEST_SLEEP_MS * UL_MILLISECOND);
    const ul_timer *timer;
    TAILQ_FOREACH (timer, &engine->timers, link)
        until = SDL_min(until, timer->due_ns);

    engine->asleep = true;
    const bool slept = until > now + NAP_MS * UL_MILLISECOND && !engine->frame_requested &&
                       ul_windows_wait(engine, (int32_t)((until - now) / UL_MILLISECOND));
    engine->asleep = false;
    if (!slept)
        ul_engine_nap(engine);
}

static bool has_ended(unlost_state state)
{
    return state == UNLOST_FAILED || state == UNLOST_DESTROYED;
}

static unlost_status report_end(unlost_engine *engine, unlost_error *error)
{
    /* One more turn, since the end may have come too late in the last to be announced. */
    if (ul_engine_service(engine) == UNLOST_DESTROYED)
        return unlost_fail(error, UNLOST_ERROR_DEVICE_LOST, "the device has been destroyed");
    return unlost_fail(error, engine->failure.status, "%s", engine->failure.message);
}

static unlost_status refuse_in_callback(unlost_error *error)
{
    return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                       "the engine cannot be run or read inside one of its callbacks");
}

unlost_status ul_engine_await_device(unlost_engine *engine, unlost_error *error)
{
    if (engine->callback_depth)
        return refuse_in_callback(error);
    for (unlost_state state; (state = ul_engine_service(engine)) != UNLOST_RUNNING;) {
        if (has_ended(state))
            return report_end(engine, error);
        ul_engine_nap(engine);
    }
    return UNLOST_OK;
}

static bool may_draw(const unlost_engine *engine)
{
    return engine->frames_in_flight < MOST_FRAMES_IN_FLIGHT && ul_device_is_here(engine);
}

/* Returns whether it has shown a frame. */
static bool turn(unlost_engine *engine)
{
    ul_engine_service(engine);
    const ul_frame_plan plan = {.update = !engine->on_demand || engine->frame_requested};
    if (!engine->running || !(plan.update || engine->redraw))
        return false;
    engine->active_ns = ul_now();
    return may_draw(engine) && ul_frame_run(engine, &plan) && !ul_windows_all_hidden(engine);
}

unlost_state unlost_engine_turn(unlost_engine *engine)
{
    if (!engine->callback_depth && !turn(engine))
        ul_engine_nap(engine);
    return unlost_get_state(engine->device);
}

unlost_status unlost_engine_run(unlost_engine *engine, unlost_error *error)
{
    if (engine->callback_depth)
        return refuse_in_callback(error);
    unlost_engine_start(engine);
    while (engine->running && !ul_windows_all_closed(engine)) {
        const bool shown = turn(engine);
        if (has_ended(unlost_get_state(engine->device)))
            return report_end(engine, error);
        if (!shown)
            sleep_while_idle(engine);
    }
    unlost_engine_stop(engine);
    return UNLOST_OK;
}

unlost_status unlost_engine_render(unlost_engine *engine, unlost_error *error)
{
    for (;;) {
        const unlost_status status = ul_engine_await_device(engine, error);
        if (status != UNLOST_OK)
            return status;
        if (may_draw(engine) && ul_frame_run(engine, &(ul_frame_plan){.update = true}))
            return UNLOST_OK;
        ul_engine_nap(engine);
    }
}

unlost_status unlost_engine_settle(unlost_engine *engine, uint32_t timeout_ms, unlost_error *error)
{
    if (engine->callback_depth)
        return refuse_in_callback(error);
    const uint32_t limit_ms = timeout_ms ? timeout_ms : DEFAULT_SETTLE_MS;
    const uint64_t deadline = ul_now_ms() + limit_ms;
    /* A context that animates asks for a frame from each frame. That is for the next update. */
    bool wanted_next = false;
    unlost_status status = UNLOST_PENDING;
    while (status == UNLOST_PENDING && ul_now_ms() < deadline) {
        const bool was_busy = engine->busy;
        const unlost_state state = ul_engine_service(engine);
        engine->redraw |= was_busy && !engine->busy;
        if (atomic_exchange(&engine->frame_requested, false))
            wanted_next = engine->redraw = true;
        if (has_ended(state)) {
            status = report_end(engine, error);
        } else if (engine->redraw && may_draw(engine)) {
            ul_frame_run(engine, &(ul_frame_plan){0});
            wanted_next |= atomic_exchange(&engine->frame_requested, false);
        } else if (state == UNLOST_RUNNING && !engine->busy && !engine->redraw) {
            status = UNLOST_OK;
        } else {
            ul_engine_nap(engine);
        }
    }
    if (wanted_next)
        engine->frame_requested = true;
    if (status == UNLOST_PENDING)
        unlost_fail(error, status, "after %u ms, %s", limit_ms,
                    ul_device_is_here(engine) ? "work is still outstanding"
                                              : "the device is still away");
    return status;
}
