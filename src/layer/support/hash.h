/* A fast hash that tells whether bytes changed. It is never stored, and resists no attacker. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* One to one, so only zero maps to zero. */
uint64_t ul_scramble(uint64_t value);

uint64_t ul_hash(const void *data, size_t size);
