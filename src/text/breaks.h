/* Where a line may end, by Unicode's rules and ICU's dictionaries. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* From the worst place to the best. */
typedef enum ul_break {
    UL_BREAK_NEVER,
    UL_BREAK_IN_WORD,
    UL_BREAK_BETWEEN_WORDS
} ul_break;

/* Returns the ul_break before each character and after the last, from malloc, or NULL. */
uint8_t *ul_find_breaks(const uint32_t *characters, size_t count);
