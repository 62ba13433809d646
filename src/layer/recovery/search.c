#include "layer/recovery/search.h"

#include "common/clock.h"
#include "common/notice.h"
#include "layer/device/connection.h"
#include "layer/journal/prune.h"
#include "layer/recovery/fit.h"
#include "layer/recovery/hooks.h"
#include "layer/recovery/trim.h"
#include "layer/support/numbers.h"

#include <inttypes.h>
#include <stdio.h>

/* What a driver gets for one call, even past the deadline. */
#define LEAST_PATIENCE (5 * UL_SECOND)

typedef enum rank {
    ORIGINAL,
    PREVIOUS,
    OTHER_HARDWARE,
    SOFTWARE,
    OPENGL,
    UNWANTED
} rank;

void ul_search_begin(ul_search *search, const ul_identity *previous, uint64_t delay_ms)
{
    uint64_t start = ul_now() + delay_ms * UL_MILLISECOND;
    *search = (ul_search){.previous = *previous,
                          .started = start,
                          .next_attempt = start,
                          .refusal = "no adapter was listed"};
}

static uint64_t deadline_of(const ul_search *search, const ul_settings *settings)
{
    return search->started + settings->deadline_ms * UL_MILLISECOND;
}

/* Only the same GPU is sure to give the same results, so it gets a head start over other hardware.
 */
static bool is_second_half(const ul_search *search, const ul_settings *settings)
{
    return (settings->attempts && 2 * (search->attempts + 1) > settings->attempts) ||
           2 * (ul_now() - search->started) >= settings->deadline_ms * UL_MILLISECOND;
}

static rank rank_of(const ul_search *search, const ul_origin *origin, WGPUAdapter adapter)
{
    ul_identity identity = ul_identify(adapter);
    if (ul_identity_equals(&identity, &origin->identity))
        return ORIGINAL;
    if (ul_identity_equals(&identity, &search->previous))
        return PREVIOUS;
    if (ul_is_opengl(&identity))
        return OPENGL;
    if (identity.backend == WGPUBackendType_Null)
        return UNWANTED;
    return identity.type == WGPUAdapterType_CPU ? SOFTWARE : OTHER_HARDWARE;
}

static WGPUAdapter take_best(ul_search *search, const ul_device *device, const ul_origin *origin)
{
    rank best = search->last_resort ? UNWANTED
                : !ul_quirk.lists_adapters || is_second_half(search, &device->settings)
                    ? SOFTWARE
                    : OTHER_HARDWARE;
    WGPUAdapter *chosen = NULL;
    for (size_t i = 0; i < search->candidates.count; i++) {
        WGPUAdapter *candidate = &search->candidates.adapters[i];
        rank its = *candidate ? rank_of(search, origin, *candidate) : UNWANTED;
        if (its < best) {
            best = its;
            chosen = candidate;
        }
    }
    if (!chosen)
        return NULL;
    WGPUAdapter adapter = *chosen;
    *chosen = NULL;
    search->on_fallback = best >= SOFTWARE || (best == PREVIOUS && device->capabilities.fallback);
    return adapter;
}

static void note_refusal(ul_search *search, const ul_identity *identity, const char *reason,
                         bool misfit)
{
    if (search->refused)
        return;
    search->refused = true;
    search->misfit = misfit;
    int used = snprintf(search->refusal, sizeof search->refusal, "%s: ", identity->name);
    ul_one_line(search->refusal + used, sizeof search->refusal - (size_t)used, reason);
}

static void ask(ul_search *search, ul_device *device, const ul_origin *origin, WGPUAdapter adapter)
{
    WGPUDeviceDescriptor descriptor = *(const WGPUDeviceDescriptor *)device->base.recipe;
    WGPULimits limits = origin->limits;
    WGPULimits offered = {0};
    ul_gpu.AdapterGetLimits(adapter, &offered);
    bool lowered = ul_limits_lower(&limits, &offered, search->lowered, sizeof search->lowered);
    if (lowered) {
        ul_identity identity = ul_identify(adapter);
        unlost_capabilities weaker = ul_next_capabilities(device, &identity, &limits);
        weaker.fallback = search->on_fallback;
        ul_ask_to_shrink(device, &weaker);
        bool last_chance = ul_backlog_trim(device, &limits);
        ul_journal_prune_for_replay(device);
        /* A witness keeps the work that it saw, which no longer runs at all here. */
        if (ul_released_resource_misfits(device, &limits)) {
            ul_journal_drop_witnesses(device);
            ul_journal_prune_for_replay(device);
        }
        char misfit[256];
        if (!ul_resources_fit(device, &limits, misfit, sizeof misfit)) {
            note_refusal(search, &identity, misfit, true);
            if (last_chance)
                ul_device_fail(device, UNLOST_ERROR_DOES_NOT_FIT, "%s", search->refusal);
            ul_gpu.AdapterRelease(adapter);
            return;
        }
    }
    ul_gpu.InstanceAddRef(search->instance);
    ul_connection_begin(device, (ul_backend_adapter){search->instance, adapter}, &descriptor);
    search->asked_at = ul_now();
    search->request = ul_start_device_request(device, &descriptor, lowered ? &limits : NULL);
    if (!search->request)
        ul_device_fail_for_memory(device);
}

static bool is_answered(const ul_device_request *request)
{
    return ul_task_is_done(&request->task) &&
           (!request->ticket || request->ticket->answer != UL_UNANSWERED);
}

static bool take_answer(ul_search *search, ul_device *device)
{
    ul_ticket *ticket = search->request->ticket;
    bool granted = ticket && ticket->answer == UL_GRANTED;
    ul_connection_set_watch(device, search->request->watch);
    search->request->watch = NULL;
    if (ticket && !granted) {
        note_refusal(search, &device->gpu.identity, ul_ticket_message(ticket), false);
        ul_connection_close(device);
    } else if (!ticket || !ul_connection_open(device, ticket)) {
        ul_device_fail_for_memory(device);
    }
    ul_task_drop(&search->request->task);
    search->request = NULL;
    return granted;
}

/* An instance from before a driver's reset may never list its adapters again. Only the first
 * attempt saves making one. */
static void begin_attempt(ul_search *search, ul_device *device, const ul_origin *origin)
{
    bool goes_on = search->kinds == UL_ONLY_OPENGL;
    if (!goes_on) {
        bool had_opengl = ul_is_opengl(&origin->identity) || ul_is_opengl(&search->previous);
        search->kinds =
            had_opengl || !ul_quirk.lists_adapters ? UL_ALL_ADAPTERS : UL_ALL_BUT_OPENGL;
        search->refused = false;
    }
    search->asked_at = ul_now();
    bool renew = !goes_on &&
                 (search->attempts || search->needs_new_instance || ul_quirk.instances_list_once);
    search->listing = ul_start_listing(device, ul_quirk.instances_go_stale && renew, search->kinds);
    if (!search->listing)
        ul_device_fail_for_memory(device);
}

static void take_listing(ul_search *search, ul_device *device)
{
    search->instance = search->listing->instance;
    search->candidates = search->listing->adapters;
    search->listing->instance = NULL;
    search->listing->adapters = (ul_adapter_list){0};
    ul_task_drop(&search->listing->task);
    search->listing = NULL;
    if (!ul_quirk.lists_adapters) {
        WGPURequestAdapterOptions options = device->adapter->options;
        options.forceFallbackAdapter |= search->last_resort;
        search->adapter_request = ul_ticket_for_adapter(search->instance, &options);
    }
    if (!search->candidates.adapters || (!ul_quirk.lists_adapters && !search->adapter_request))
        ul_device_fail_for_memory(device);
}

/* Nothing else can be tried then, since the Vulkan loader keeps its lock through the call. */
static ul_search_result await_answer(const ul_search *search, ul_device *device)
{
    uint64_t now = ul_now();
    if (now < ul_max(deadline_of(search, &device->settings), search->asked_at + LEAST_PATIENCE))
        return UL_SEARCH_ASKING;
    ul_device_fail(device, UNLOST_ERROR_NO_DEVICE,
                   "the driver has not answered a request for %s in %" PRIu64 " ms",
                   search->request ? "a new device" : "its adapters",
                   (now - search->asked_at) / UL_MILLISECOND);
    return UL_SEARCH_FAILED;
}

/* Its job may only be long, and a program that is merely slow must not be ended. */
static void wait_for_old_device(ul_search *search, const ul_device *device)
{
    if (!search->told_of_waiting)
        ul_notice(
            "waiting for the device that timed out to finish, since no second one can be had");
    search->told_of_waiting = true;
    search->kinds = UL_ALL_ADAPTERS;
    search->attempts = 0;
    search->started = search->next_attempt =
        ul_now() + ul_max(device->settings.retry_delay_ms * UL_MILLISECOND, UL_TICK);
    ul_search_end(search);
}

static void take_requested_adapter(ul_search *search)
{
    search->candidates.adapters[search->candidates.count++] =
        ul_ticket_take_result(search->adapter_request);
    ul_ticket_drop(search->adapter_request);
    search->adapter_request = NULL;
}

/* With no adapter left to ask: goes on to the last resort, gives up, or schedules another attempt.
 */
static void end_attempt(ul_search *search, ul_device *device)
{
    const ul_settings *settings = &device->settings;
    uint64_t now = ul_now();
    search->attempts += !search->last_resort;
    if (search->attempts != settings->attempts && now < deadline_of(search, settings)) {
        search->next_attempt =
            ul_min(now + settings->retry_delay_ms * UL_MILLISECOND, deadline_of(search, settings));
        ul_search_end(search);
    } else if (ul_old_device_lingers(device)) {
        search->needs_room = true;
        wait_for_old_device(search, device);
    } else if (settings->fallback && !search->last_resort) {
        search->last_resort = true;
        if (!ul_quirk.lists_adapters)
            ul_search_end(search);
    } else if (search->last_resort && search->kinds == UL_ALL_BUT_OPENGL) {
        search->kinds = UL_ONLY_OPENGL;
        ul_search_end(search);
    } else if (ul_retry_or_fail(
                   device, search->misfit ? UNLOST_ERROR_DOES_NOT_FIT : UNLOST_ERROR_NO_DEVICE,
                   "no new device could be had in %" PRIu64 " attempt%s over %" PRIu64 " ms (%s)",
                   search->attempts, search->attempts == 1 ? "" : "s",
                   (now - search->started) / UL_MILLISECOND, search->refusal)) {
        ul_identity previous = search->previous;
        ul_search_end(search);
        ul_search_begin(search, &previous, 0);
    }
}

ul_search_result ul_search_advance(ul_search *search, ul_device *device, const ul_origin *origin)
{
    while (!ul_device_must_end(device)) {
        if (search->request) {
            if (!is_answered(search->request))
                return await_answer(search, device);
            if (take_answer(search, device)) {
                ul_search_end(search);
                return UL_SEARCH_FOUND;
            }
        } else if (search->listing) {
            if (!ul_task_is_done(&search->listing->task))
                return await_answer(search, device);
            take_listing(search, device);
        } else if (search->adapter_request) {
            if (search->adapter_request->answer == UL_UNANSWERED)
                return await_answer(search, device);
            take_requested_adapter(search);
        } else if (search->chosen) {
            if (device->gpu.inert)
                return UL_SEARCH_CHOSEN;
            WGPUAdapter adapter = search->chosen;
            search->chosen = NULL;
            ask(search, device, origin, adapter);
        } else if (search->instance) {
            search->chosen = take_best(search, device, origin);
            if (!search->chosen)
                end_attempt(search, device);
        } else if (ul_now() < search->next_attempt) {
            return UL_SEARCH_PAUSED;
        } else if (search->needs_room && ul_old_device_lingers(device)) {
            wait_for_old_device(search, device);
        } else {
            begin_attempt(search, device, origin);
        }
    }
    return UL_SEARCH_FAILED;
}

void ul_search_end(ul_search *search)
{
    ul_ticket_drop(search->adapter_request);
    ul_backend_release(UL_Adapter, search->chosen);
    search->adapter_request = NULL;
    search->chosen = NULL;
    ul_task_drop((ul_task *)search->request);
    ul_task_drop((ul_task *)search->listing);
    search->listing = NULL;
    ul_adapter_list_free(&search->candidates);
    ul_backend_release(UL_Instance, search->instance);
    search->request = NULL;
    search->instance = NULL;
}
