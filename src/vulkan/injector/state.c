/* Counts calls and decides when the devices are lost. */
#include "vulkan/injector/state.h"

#include <inttypes.h>

#include "common/presence.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;
static ul_injector state;
static bool configured;
static _Thread_local bool own_work;

__attribute__((constructor)) static void prepare(void)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

ul_injector *ul_injector_lock(void)
{
    pthread_mutex_lock(&lock);
    if (!configured)
        ul_faults_read_environment(&state.faults);
    configured = true;
    return &state;
}

void ul_injector_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

ul_injector *ul_injector_state(void)
{
    return &state;
}

void ul_injector_sleep(uint64_t deadline)
{
    const struct timespec until = ul_timespec(deadline);
    if (deadline == UL_ALWAYS)
        pthread_cond_wait(&changed, &lock);
    else
        pthread_cond_timedwait(&changed, &lock, &until);
}

void ul_injector_await_configure(void)
{
    for (const uint64_t generation = state.generation; state.generation == generation;)
        ul_injector_sleep(UL_ALWAYS);
}

void ul_injector_misbehave(const char *cue, uint64_t count)
{
    state.counters.misdeeds++;
    if (state.faults.log)
        ul_injector_say("fault at %s=%" PRIu64, cue, count);
}

bool ul_injector_spend(uint64_t *amount)
{
    if (*amount == 0)
        return false;
    if (*amount != UL_ALWAYS)
        --*amount;
    return true;
}

/* Real work finishes first, since the program will free whatever it uses. */
static void lose_device(ul_vk_device *record)
{
    ul_victim *device = (ul_victim *)record;
    if (device->lost)
        return;
    pthread_mutex_lock(&device->queue_lock);
    record->next.DeviceWaitIdle(record->handle);
    device->lost = true;
    pthread_mutex_unlock(&device->queue_lock);
    device->silent_calls = state.faults.late;
    device->stalls.count = device->busy_until = 0;
    state.lost_objects++;
    pthread_cond_broadcast(&changed);
}

static void record_loss(const char *cue, uint64_t count)
{
    state.counters.losses++;
    state.counters.announced_losses += !state.faults.anonymous;
    state.refusals_left = state.faults.refuse;
    state.stuck_left = state.faults.stuck_create;
    state.last_loss_ms = ul_now_ms();
    if (state.faults.log)
        ul_injector_say("lost at %s=%" PRIu64, cue, count);
}

void ul_injector_lose_all(const char *cue, uint64_t count)
{
    ul_vk_each_device(lose_device);
    state.stillborn_left = state.faults.stillborn;
    record_loss(cue, count);
}

void ul_injector_greet(ul_victim *device)
{
    if (!ul_injector_spend(&state.stillborn_left))
        return;
    lose_device(&device->vk);
    record_loss("device_request", state.counters.device_requests);
}

static bool program_submit_is_on_cue(void)
{
    uint64_t count = ++state.program_submits;
    bool on_cue = ul_cues_include(&state.faults.lose_at, count) ||
                  (state.faults.lose_every && count % state.faults.lose_every == 0);
    if (on_cue)
        ul_report_cue(count);
    return on_cue;
}

static void count_call(ul_call_kind kind, const ul_load *load)
{
    static const struct {
        const char *name;
        uint64_t *counter;
        const ul_cues *cues;
    } kinds[] = {
        [UL_CALL_SUBMIT] = {"submit", &state.counters.submits, &state.faults.submit},
        [UL_CALL_WAIT] = {"wait", &state.counters.waits, &state.faults.wait},
        [UL_CALL_STATUS] = {"wait", &state.counters.waits, &state.faults.wait},
        [UL_CALL_PRESENT] = {"present", &state.counters.presents, &state.faults.present},
        [UL_CALL_ACQUIRE] = {"acquire", &state.counters.acquires, &state.faults.acquire},
        [UL_CALL_SWAPCHAIN] = {"swapchain", &state.counters.swapchains, &state.faults.swapchain},
    };
    uint64_t count = ++*kinds[kind].counter;
    uint64_t calls = ++state.counters.calls;

    if (load && !own_work && program_submit_is_on_cue())
        ul_injector_lose_all("submission", state.program_submits);
    else if (ul_cues_include(kinds[kind].cues, count))
        ul_injector_lose_all(kinds[kind].name, count);
    else if (ul_cues_include(&state.faults.call, calls))
        ul_injector_lose_all("call", calls);
    else if (load && load->has_killer)
        ul_injector_lose_all("killer", state.faults.killer);
    else if (load && state.faults.watchdog && load->dispatches > state.faults.watchdog)
        ul_injector_lose_all("watchdog", state.faults.watchdog);
}

ul_fate ul_injector_count(ul_victim *device, ul_call_kind kind, const ul_load *load)
{
    ul_fate fate = UL_FATE_RUNS;
    ul_injector_lock();
    if (!device->lost && kind != UL_CALL_CONFIRM)
        count_call(kind, load);
    if (!device->lost && load)
        fate = ul_injector_schedule(device, load);
    if (device->lost && kind == UL_CALL_STATUS && state.faults.cached)
        fate = UL_FATE_SILENT;
    else if (device->lost)
        fate = ul_injector_spend(&device->silent_calls) ? UL_FATE_SILENT : UL_FATE_FAILS;
    else if (kind == UL_CALL_ACQUIRE && (device->hung || device->frameless || state.hidden))
        fate = UL_FATE_TIMES_OUT;
    else if (kind == UL_CALL_ACQUIRE &&
             ul_cues_include(&state.faults.surface_lost, state.counters.acquires))
        fate = UL_FATE_SURFACE_LOST;
    ul_injector_unlock();
    return fate;
}

static void end_endless_stall(ul_vk_device *record)
{
    if (ul_injector_stalls_for_ever((ul_victim *)record))
        lose_device(record);
}

static bool configure(const char *text)
{
    ul_faults faults;
    if (!ul_faults_parse(&faults, text))
        return false;
    pthread_mutex_lock(&lock);
    ul_faults_free(&state.faults);
    const ul_injector_counters live = {
        .live_instances = state.counters.live_instances,
        .live_devices = state.counters.live_devices,
        .live_allocations = state.counters.live_allocations,
        .live_bytes = state.counters.live_bytes,
    };
    state = (ul_injector){.faults = faults,
                          .counters = live,
                          .lost_objects = state.lost_objects,
                          .generation = state.generation + 1};
    ul_vk_each_device(end_endless_stall);
    pthread_cond_broadcast(&changed);
    configured = true;
    pthread_mutex_unlock(&lock);
    return true;
}

static void lose_now(void)
{
    ul_injector_lock();
    ul_injector_lose_all("request", state.counters.losses + 1);
    ul_injector_unlock();
}

static void junk_now(void)
{
    ul_injector_lock();
    ul_injector_misbehave("junk", 0);
    ul_vk_each_device(ul_injector_turn_to_junk);
    ul_injector_unlock();
}

static void set_own_work(bool own)
{
    own_work = own;
}

static ul_injector_counters counters(void)
{
    ul_injector_counters copy = ul_injector_lock()->counters;
    ul_injector_unlock();
    return copy;
}

/* clang-format off */
#define EACH_COUNTER(X)                                                                            \
    X(losses) X(announced_losses) X(calls) X(submits) X(waits) X(presents) X(acquires)             \
    X(swapchains) X(allocations) X(failed_allocations) X(instance_requests) X(device_requests)     \
    X(refused_devices) X(dispatches) X(named_calls) X(misdeeds) X(live_instances)                  \
    X(live_devices) X(live_allocations) X(live_bytes)
/* clang-format on */
#define COUNTER_FORMAT(name) " " #name "=%" PRIu64
#define COUNTER_VALUE(name) , state.counters.name

__attribute__((destructor)) static void report_totals(void)
{
    pthread_mutex_lock(&lock);
    if (state.faults.log)
        ul_injector_say("totals" EACH_COUNTER(COUNTER_FORMAT) EACH_COUNTER(COUNTER_VALUE));
    pthread_mutex_unlock(&lock);
}

/* NOLINTNEXTLINE(misc-use-internal-linkage): found by dlsym. */
UL_VK_EXPORT const ul_injector_api unlost_injector = {
    .configure = configure,
    .lose_now = lose_now,
    .junk_now = junk_now,
    .set_own_work = set_own_work,
    .counters = counters,
};
