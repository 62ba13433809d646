/* The injector and the guard, as loaded in this process. The layer switches the injector on at
 * wgpuCreateInstance, since every test runs with UNLOST_FAULTS set. */
#pragma once

#include "vulkan/guard.h"
#include "vulkan/injector.h"

const ul_injector_api *test_injector(void);
const ul_guard_api *test_guard(void);

/* Replaces the faults and restarts the counters. `test_faults("%s", "")` is `test_no_faults`. */
__attribute__((format(printf, 1, 2))) void test_faults(const char *format, ...);
void test_no_faults(void);

/* Loses every device, so that the layer sees it at the very next call. */
void test_lose_now(void);
