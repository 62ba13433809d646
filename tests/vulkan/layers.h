#pragma once

#include "support/faults.h"
#include "support/test.h"

/* Switches the guard and the injector on for this process and its children. */
void enable_layers(void);

/* Clears the faults, and fails unless every Vulkan object is gone. For cmocka's teardown. */
int nothing_is_left(void **state);

#define CASE(name) cmocka_unit_test_teardown(name, nothing_is_left)
