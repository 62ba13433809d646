/* Shaders, with the right answers for their entry point `main`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct shader_case {
    const char *written; /* A digit for each of the bindings 0 to 9 of group 0 that it writes. */
    bool order_dependent;
    const char *body;
    const char *declarations; /* Besides those that all share. May be NULL. */
} shader_case;

extern const shader_case shader_cases[];
extern const size_t shader_case_count;

/* The caller frees it. */
char *shader_case_text(const shader_case *which);

/* Writes a random module whose answers are known, and returns a bit for each binding written. */
unsigned generate_module(uint64_t seed, char *text, size_t size);

static inline uint32_t roll(uint64_t *seed, size_t sides)
{
    *seed = (*seed * 6364136223846793005U) + 1442695040888963407U;
    return (uint32_t)((*seed >> 33) % sides);
}
