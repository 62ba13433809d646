#pragma once

#include <stddef.h>
#include <stdint.h>

/* Parses the bytes as a sheet, and aborts if the parser breaks a promise of its header. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
/* How many of the inputs were accepted. */
extern size_t test_fuzz_accepted;
