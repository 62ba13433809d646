/* What the injector knows: the faults, the counters, and which devices are lost.
 * Locks are taken in this order: the state, the list of devices, a device's own. */
#pragma once

#include <pthread.h>

#include "common/array.h"
#include "common/clock.h"
#include "vulkan/chain/chain.h"
#include "vulkan/injector.h"
#include "vulkan/injector/faults.h"
#include "vulkan/injector/handle_map.h"

typedef struct ul_injector {
    ul_faults faults;
    ul_injector_counters counters;
    uint64_t program_submits;
    uint64_t refusals_left, stillborn_left, stuck_left;
    uint64_t error_after_calls;
    bool hidden;
    uint64_t generation; /* Counts `configure`. */
    uint64_t last_loss_ms;
    uint64_t lost_objects; /* Lost devices, and swapchains that outlived one. */
} ul_injector;

typedef struct ul_victim {
    ul_vk_device vk;
    pthread_mutex_t queue_lock; /* Lets any thread drain queues that others are using. */
    bool lost;                  /* Written under both the state's lock and `queue_lock`. */

    /* Under the state's lock. */
    uint64_t silent_calls; /* How many more calls hide the loss. */
    uint64_t swapchains;
    ul_handle_map allocations; /* The size of each. */
    ul_array ranges;           /* What `junk` spoils. */
    ul_array stalls;
    uint64_t busy_until;                  /* The end of the last stall of its queue. */
    uint64_t killed_until, behind_killed; /* The first is 0 unless an error is still to come. */
    bool hung, frameless;
    VkQueue queue; /* Of the latest submission. */

    /* What `error` calls when it is not on cue: our other hook, or the next layer. */
    struct {
        UL_VK_FALLIBLE_DEVICE_CALLS(UL_VK_MEMBER)
    } inner;

    pthread_mutex_t recording_lock;
    ul_handle_map dispatches; /* Of each command buffer, until it is submitted. */
} ul_victim;

static inline ul_victim *ul_victim_of(const void *handle)
{
    return (ul_victim *)ul_vk_device_of(handle);
}

/* The first call reads the environment. */
ul_injector *ul_injector_lock(void);
void ul_injector_unlock(void);

/* These need the state locked. */
ul_injector *ul_injector_state(void);
/* Unlocks it until something changes, or until `deadline`, which may be UL_ALWAYS. */
void ul_injector_sleep(uint64_t deadline);
void ul_injector_await_configure(void);
void ul_injector_lose_all(const char *cue, uint64_t count);
/* Counts and logs a fault that is not a clean loss. */
void ul_injector_misbehave(const char *cue, uint64_t count);

/* Takes one from an amount that may be UL_ALWAYS. False if none was left. */
bool ul_injector_spend(uint64_t *amount);

typedef enum ul_call_kind {
    UL_CALL_SUBMIT,
    UL_CALL_WAIT,
    UL_CALL_STATUS,  /* Counts as a wait. */
    UL_CALL_CONFIRM, /* A wait of zero for the value just read. The two count as one. */
    UL_CALL_PRESENT,
    UL_CALL_ACQUIRE,
    UL_CALL_SWAPCHAIN,
} ul_call_kind;

typedef enum ul_fate {
    UL_FATE_RUNS,
    UL_FATE_SILENT,  /* The device is lost and hides it: the call succeeds, less its work. */
    UL_FATE_DROPPED, /* The same, on a device that is not lost. */
    UL_FATE_FAILS,
    UL_FATE_TIMES_OUT,
    UL_FATE_SURFACE_LOST,
} ul_fate;

/* A semaphore with its value, or a fence. */
typedef struct ul_signal {
    uint64_t handle, value;
} ul_signal;

/* What one submission holds. */
typedef struct ul_load {
    VkQueue queue;
    uint64_t dispatches;
    bool has_commands, has_killer, has_killed, has_long_job;
    ul_array signals; /* Of ul_signal. */
} ul_load;

/* Counts a call, loses the devices if it is on cue, and says what becomes of it. `load` is NULL
 * but for a submission. */
ul_fate ul_injector_count(ul_victim *device, ul_call_kind kind, const ul_load *load);

/* Loses one new device, if the faults ask for it. The state is locked. */
void ul_injector_greet(ul_victim *device);

/* Adds a submitted command buffer to `load`, and forgets it: WebGPU submits each only once. */
void ul_injector_weigh(ul_victim *device, VkCommandBuffer commands, ul_load *load);
void ul_injector_forget_dispatches(ul_victim *device);

/* Stalls. The first three need the state locked. */
/* What becomes of a submission to a device that is not lost. It may lose the devices. */
ul_fate ul_injector_schedule(ul_victim *device, const ul_load *load);
/* Holds back the fence of an acquire, if it is on cue. */
void ul_injector_delay_frame(ul_victim *device, VkFence fence);
bool ul_injector_stalls_for_ever(const ul_victim *device);
/* Waits until `signal`, or with NULL the whole queue, is no longer held back. False on a timeout.
 */
bool ul_injector_await(ul_victim *device, const ul_signal *signal, uint64_t timeout);
/* Lowers the value of a timeline semaphore to what may be known of it. */
uint64_t ul_injector_visible_value(ul_victim *device, ul_signal reached);

/* The state is locked. */
void ul_injector_turn_to_junk(ul_vk_device *record);

/* The error that `call` is to return now, or VK_SUCCESS. */
VkResult ul_injector_error(const char *call);
/* Fills `inner` from tables of hooks. */
void ul_injector_link_errors(ul_victim *device, const ul_vk_hook *const *others);

extern const ul_vk_hook ul_injector_instance_error_hooks[];
extern const ul_vk_hook ul_injector_error_hooks[];
extern const ul_vk_hook ul_injector_pipeline_hooks[];
extern const ul_vk_hook ul_injector_junk_hooks[];
extern const ul_vk_hook ul_injector_adapter_hooks[];
extern const ul_vk_hook ul_injector_call_hooks[];
extern const ul_vk_hook ul_injector_dispatch_hooks[];
extern const ul_vk_hook ul_injector_memory_hooks[];
