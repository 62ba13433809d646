/* Large zeroed blocks, packed into huge pages: first touching small ones costs more than the copy
 * that fills them. They are mapped as they are needed, since mlockall makes all that is mapped
 * resident. Zero is empty. */
#pragma once

#include "common/array.h"

#include <stdint.h>

typedef struct ul_pages {
    ul_array regions;
    uint64_t mapped;
} ul_pages;

/* Aligned to a page. NULL if the address space is short, and always where there are no pages. */
void *ul_pages_take(ul_pages *pages, uint64_t size);
void ul_pages_give_back(ul_pages *pages, void *block, uint64_t size);
/* Says whether a range will be written densely. If not, a small write takes only a small page. */
void ul_pages_expect(void *start, uint64_t size, bool dense);
void ul_pages_close(ul_pages *pages);

/* Returns to the system what the whole process has freed. */
void ul_trim_heap(void);
