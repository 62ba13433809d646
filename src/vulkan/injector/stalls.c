/* Work that ends late, or never. The driver has it all along; the news of its end is held back. */
#include "vulkan/injector/state.h"

enum {
    DEFAULT_STALL_MS = 1500 /* Longer than wgpu waits for a frame. */
};

typedef struct stall {
    ul_signal signal;
    uint64_t until;
} stall;

static uint64_t after(uint64_t start, uint64_t milliseconds)
{
    return milliseconds > (UL_ALWAYS - start) / UL_MILLISECOND
               ? UL_ALWAYS
               : start + (milliseconds * UL_MILLISECOND);
}

static uint64_t stall_ms(void)
{
    const uint64_t given = ul_injector_state()->faults.stall;
    return given ? given : DEFAULT_STALL_MS;
}

static void hold_back(ul_victim *device, ul_signal signal, uint64_t until)
{
    const uint64_t now = ul_now();
    size_t kept = 0;
    UL_ARRAY_EACH (stall, one, &device->stalls)
        if (one->until > now)
            UL_ARRAY_AT(stall, &device->stalls, kept++) = *one;
    device->stalls.count = kept;

    stall *added = ul_array_push(&device->stalls, sizeof *added);
    if (added)
        *added = (stall){signal, until};
    else
        ul_injector_say("out of memory: some work does not stall");
}

/* As amdgpu does after it has killed a shader: its scheduler reports the error of the last job that
 * it took, at the next submission. */
static ul_fate follow_killed_work(ul_victim *device)
{
    const ul_injector *state = ul_injector_state();
    const bool hides = state->faults.kill_hidden;
    if (ul_now() < device->killed_until)
        return ++device->behind_killed > 1 && !hides ? UL_FATE_DROPPED : UL_FATE_RUNS;
    device->killed_until = 0;
    if (!hides || device->behind_killed == 0)
        ul_injector_lose_all("kill", state->counters.submits);
    return UL_FATE_RUNS;
}

static bool strikes(const char *name, const ul_cues *cues, uint64_t count)
{
    const bool on_cue = ul_cues_include(cues, count);
    if (on_cue)
        ul_injector_misbehave(name, count);
    return on_cue;
}

ul_fate ul_injector_schedule(ul_victim *device, const ul_load *load)
{
    ul_injector *state = ul_injector_state();
    const ul_faults *faults = &state->faults;
    const uint64_t count = state->counters.submits;
    device->queue = load->queue;
    if (strikes("junk", &faults->junk, count))
        ul_injector_turn_to_junk(&device->vk);
    device->frameless |= strikes("frameless", &faults->frameless, count);
    state->hidden |= strikes("hidden", &faults->hidden, count);
    device->hung |= strikes("hang", &faults->hang, count);

    const ul_fate fate =
        device->killed_until && load->has_commands ? follow_killed_work(device) : UL_FATE_RUNS;
    if (device->lost)
        return fate;

    const uint64_t now = ul_now();
    uint64_t until = device->busy_until > now ? device->busy_until : now;
    if (load->has_commands && faults->slow) {
        ul_injector_misbehave("slow", count);
        until = after(until, faults->slow);
    }
    if (load->has_killed || load->has_long_job) {
        ul_injector_misbehave(load->has_killed ? "kill" : "long_job", count);
        until = after(until, stall_ms());
    }
    device->busy_until = device->hung ? UL_ALWAYS : until;
    if (load->has_killed) {
        device->killed_until = device->busy_until;
        device->behind_killed = 0;
    }
    UL_ARRAY_EACH (ul_signal, signal, &load->signals)
        if (device->busy_until > now)
            hold_back(device, *signal, device->busy_until);
    return device->hung ? UL_FATE_DROPPED : fate;
}

void ul_injector_delay_frame(ul_victim *device, VkFence fence)
{
    const ul_injector *state = ul_injector_state();
    if (!device->lost && strikes("late_frame", &state->faults.late_frame, state->counters.acquires))
        hold_back(device, (ul_signal){(uint64_t)fence, 0}, after(ul_now(), stall_ms()));
}

bool ul_injector_stalls_for_ever(const ul_victim *device)
{
    UL_ARRAY_EACH (stall, one, &device->stalls)
        if (one->until == UL_ALWAYS)
            return true;
    return device->busy_until == UL_ALWAYS;
}

static uint64_t held_until(const ul_victim *device, const ul_signal *signal)
{
    uint64_t until = signal ? 0 : device->busy_until;
    UL_ARRAY_EACH (stall, one, &device->stalls)
        if (signal && one->signal.handle == signal->handle && one->signal.value <= signal->value &&
            one->until > until)
            until = one->until;
    return until;
}

bool ul_injector_await(ul_victim *device, const ul_signal *signal, uint64_t timeout)
{
    uint64_t now = ul_now();
    const uint64_t deadline = timeout > UL_ALWAYS - now ? UL_ALWAYS : now + timeout;
    ul_injector_lock();
    uint64_t until = 0;
    for (; (until = held_until(device, signal)) > now && now < deadline; now = ul_now())
        ul_injector_sleep(until < deadline ? until : deadline);
    ul_injector_unlock();
    return until <= now;
}

uint64_t ul_injector_visible_value(ul_victim *device, ul_signal reached)
{
    const uint64_t now = ul_now();
    ul_injector_lock();
    UL_ARRAY_EACH (stall, one, &device->stalls)
        if (one->signal.handle == reached.handle && one->until > now && one->signal.value > 0 &&
            one->signal.value <= reached.value)
            reached.value = one->signal.value - 1;
    ul_injector_unlock();
    return reached.value;
}
