/* A fast hash that tells whether bytes changed. It is never stored, and resists no attacker. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Pass the result as `seed` to go on with further bytes. */
uint64_t ul_hash(const void *data, size_t size, uint64_t seed);
/* Only for ul_hash, which knows whether the processor can run it. */
uint64_t ul_wide_hash(const void *data, size_t size, uint64_t seed);
