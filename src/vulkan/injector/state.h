/* What the injector knows: the faults, the counters, and which devices are lost.
 * Locks are taken in this order: the state, the list of devices, a device's own. */
#pragma once

#include <pthread.h>

#include "vulkan/chain/chain.h"
#include "vulkan/chain/handle_map.h"
#include "vulkan/injector.h"
#include "vulkan/injector/faults.h"

typedef struct ul_injector {
    ul_faults faults;
    ul_injector_counters counters;
    uint64_t program_submits;
    uint64_t refusals_left, stillborn_left;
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

uint64_t ul_injector_now_ms(void);

/* Takes one from an amount that may be UL_ALWAYS. False if none was left. */
bool ul_injector_spend(uint64_t *amount);

typedef enum ul_call_kind {
    UL_CALL_SUBMIT,
    UL_CALL_WAIT,
    UL_CALL_PRESENT,
    UL_CALL_ACQUIRE,
    UL_CALL_SWAPCHAIN,
} ul_call_kind;

typedef enum ul_fate {
    UL_FATE_RUNS,
    UL_FATE_SILENT, /* The device is lost and hides it: the call succeeds, less its work. */
    UL_FATE_FAILS,
    UL_FATE_SURFACE_LOST,
} ul_fate;

/* What one submission holds. */
typedef struct ul_load {
    uint64_t dispatches;
    bool has_killer;
} ul_load;

/* Counts a call, loses the devices if it is on cue, and says what becomes of it. `load` is NULL
 * but for a submission. */
ul_fate ul_injector_count(ul_victim *device, ul_call_kind kind, const ul_load *load);

/* Loses one new device, if the faults ask for it. The state is locked. */
void ul_injector_greet(ul_victim *device);

/* Adds a submitted command buffer to `load`, and forgets it: WebGPU submits each only once. */
void ul_injector_weigh(ul_victim *device, VkCommandBuffer commands, ul_load *load);
void ul_injector_forget_dispatches(ul_victim *device);

extern const ul_vk_hook ul_injector_adapter_hooks[];
extern const ul_vk_hook ul_injector_call_hooks[];
extern const ul_vk_hook ul_injector_dispatch_hooks[];
extern const ul_vk_hook ul_injector_memory_hooks[];
