/* Numbers with units. Each function returns false for text that is malformed or past its limit. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A whole number, up to 10^18. */
bool ul_parse_count(const char *text, uint64_t *count);

/* "250", "250ms", "1.5s", "2min", "1h"; up to 100,000 hours. */
bool ul_parse_duration(const char *text, uint64_t *ms);

/* "4096", "64K", "1.5GiB", "200MB", or "25%" of memory_limit.h's figure; up to 10^18 bytes. */
bool ul_parse_size(const char *text, uint64_t *bytes);
