#pragma once

#include <stddef.h>
#include <stdint.h>

/* Gives the bytes to every parser, and aborts if a result breaks a promise of its header. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
/* Changes one value of a JSON text in place, or else leaves it to libFuzzer, if that is there. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
/* How many of the inputs a parser has accepted. */
extern size_t test_fuzz_accepted;
