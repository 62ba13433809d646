/* What the guard does about an error before it gives in: it tries again, and it names the error. */
#pragma once

#include <stdbool.h>

#include "vulkan/chain/calls.h"

/* Handles need not be unique, and no real one is the address of our data. */
extern const char ul_guard_dummy;
#define UL_GUARD_DUMMY(Type) ((Type)(uintptr_t)&ul_guard_dummy)

/* Where this thread's caller wants to hear of a refusal, or NULL. */
extern _Thread_local const char **ul_guard_refusal;

/* Pauses and returns true, unless `result` is a success or a loss, or the attempts are used up. */
bool ul_guard_tries_again(VkResult result, unsigned attempts);

/* Makes `call` up to five times in about 20 ms. It must have no effect when it fails. */
#define UL_GUARD_RETRY(result, call)                                                               \
    for (unsigned attempts = 1; ul_guard_tries_again((result) = (call), attempts); attempts++)     \
    continue

/* `call` itself for a loss, and otherwise "CALL returned ERROR". Both strings last for ever. */
const char *ul_guard_describe(const char *call, VkResult result);
