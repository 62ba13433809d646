#pragma once

#include <stddef.h>
#include <stdint.h>

/* Analyses any bytes, and aborts if the answers contradict each other. docs/driver-faults.md says
 * how to run it under libFuzzer. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
