/* The layer's side of the two Vulkan layers. Each function is harmless if its layer is absent. */
#pragma once

#include "vulkan/guard.h"

#include <stdbool.h>
#include <stdint.h>

/* Call before making a backend instance. */
void ul_vulkan_enable_layers(void);
const char *ul_vulkan_layer_folder(void);

/* vulkan/guard.h describes these. Each accepts a NULL watch, that of an unguarded device. */
void ul_guard_arm(void);
ul_watch *ul_guard_disarm(void);
void ul_guard_release(ul_watch *watch);
void ul_guard_probe_all(void);
ul_guard_progress ul_guard_ask_progress(ul_watch *watch);
void ul_guard_give_up(ul_watch *watch, const char *why);
void ul_guard_when_done(ul_watch *watch, void (*then)(void *data), void *data);
void ul_guard_catch_refusal(const char **why);

void ul_injector_set_own_work(bool own);
/* Changes whenever the injector owns up to a loss. */
uint64_t ul_injector_losses(void);
