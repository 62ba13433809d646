/* SPIR-V and GLSL are not analysed, so all their storage counts as written. They count as
 * order-dependent only if they have atomics at all. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* True, too, if the module is malformed. */
bool ul_spirv_has_atomics(const uint32_t *words, size_t count);
bool ul_glsl_has_atomics(const char *code, size_t length);
