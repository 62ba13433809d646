/* What the recovery tests share: one device, one program running on it, and the two right ends of
 * a run: the bare backend's output, or one report that names the cause. */
#pragma once

#include <unistd.h>
#include <unlost/unlost.h>

#include "programs/program.h"
#include "support/faults.h"

/* Starts from default settings, quiet and with no faults, and must leave no driver object. */
#define CASE(test) cmocka_unit_test_setup_teardown(test, harness_setup, harness_teardown)
int harness_setup(void **state);
int harness_teardown(void **state);

/* Returns an exit status. `windowed` tests get a display, or are skipped. */
int run_tests(const struct CMUnitTest *tests, size_t count, bool windowed);

extern test_gpu gpu;
extern job running;

/* Sets UNLOST_`name` for the instances made from now on. */
void set(const char *name, const char *value);
void never_checkpoint(void);
void always_checkpoint(void);

/* Starts `what` on `gpu` and takes some steps. `begin` opens `gpu` first. */
void start(const program *what, uint32_t steps);
void begin(const program *what, uint32_t steps);
void advance(uint32_t steps);

unlost_counters counters(void); /* Of `gpu`. */
ul_injector_counters injected(void);

/* Fails unless the condition comes to hold, with no call of WebGPU's, within a generous time. */
#define assert_eventually(condition)                                                               \
    do {                                                                                           \
        for (int waited_ms = 0; !(condition) && waited_ms < 120000; waited_ms += 2)                \
            usleep(2000);                                                                          \
        assert_true(condition);                                                                    \
    } while (0)

/* Loses the device, and has the layer recover or give up. */
void lose_and_poll(void);
/* The same, but another thread destroys the device once a request for a new one is refused or
 * stuck. */
void lose_and_destroy_once_refused(void);

/* What `finished` would have read on the bare backend. No handle may be held; clears the faults. */
output bare_output(const job *finished);
/* NULL if every part of `got` that arrived is right, and, if `whole`, all arrived. */
const char *difference(const output *got, const output *expected, bool whole);

/* Each finishes the program, if one runs, and closes `gpu`. Returns the layer's last counters. */
unlost_counters end_recovered(uint64_t recoveries);
unlost_counters end_given_up(const char *cause);

/* The bytes of `buffer` are those of `test_fill` with `seed`. */
void assert_holds(WGPUBuffer buffer, size_t size, uint32_t seed);
/* A buffer that can be copied to and from, filled on the GPU with those bytes. */
WGPUBuffer computed_buffer(size_t size, uint32_t seed);
/* The same, filled by the host. */
WGPUBuffer uploaded_buffer(WGPUBufferUsage usage, size_t size, uint32_t seed);
/* A buffer that can be mapped for reading, with a copy of those bytes on its way. */
WGPUBuffer download_buffer(size_t size, uint32_t seed);
/* Whether the mapped buffer holds them. */
bool mapping_holds(WGPUBuffer buffer, size_t size, uint32_t seed);
void submit_copy(WGPUBuffer from, WGPUBuffer to, size_t size);
