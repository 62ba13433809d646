/* Every wgpu* call written after this header passes through `test_route`. So one test can run the
 * same code on the bare backend and on the library that it links, and act before each call. */
#pragma once

#include <stdbool.h>

typedef void (*test_function)(void);

/* While true, calls go to the bare backend. Switch only while no handle is held. */
void test_use_bare_backend(bool bare);
bool test_on_bare_backend(void);

/* Runs `hook`, unless NULL, before every call. */
void test_before_each_call(void (*hook)(const char *function));

test_function test_route(const char *name, test_function linked);

#define TEST_ROUTE(function)                                                                       \
    ((__typeof__(&(function)))test_route(#function, (test_function)(function)))

#include "support/abi.h"

#include "routed_functions.h" /* Generated from the backend's headers. */
