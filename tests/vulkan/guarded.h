/* The bare WebGPU backend under an armed guard. */
#pragma once

#include "layers.h"
#include "support/gpu.h"

ul_watch *guarded_open(test_gpu *gpu);

/* Closes `gpu`, which must have seen no error. Returns the call that met a loss, or NULL. */
const char *guarded_close(test_gpu *gpu, ul_watch *watch);

/* Runs `program`, which returns what `guarded_close` did, once with a loss at each of its driver
 * calls, and then unharmed. `faults` apply besides. Each call in `expected`, which ends with NULL,
 * must meet a loss at least once. */
void sweep_losses(const char *(*program)(void), const char *faults, const char *const *expected);
