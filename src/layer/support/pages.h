/* Large zeroed blocks, packed into huge pages: first touching small ones costs more than the copy
 * that fills them. Zero is empty. */
#pragma once

#include "layer/support/extents.h"

typedef struct ul_pages {
    unsigned char *base;
    uint64_t reserved;
    ul_extents extents;
} ul_pages;

/* `most`: the address space to reserve, on first use. NULL if there is no room. */
void *ul_pages_take(ul_pages *pages, uint64_t size, uint64_t most);
void ul_pages_give_back(ul_pages *pages, void *block, uint64_t size);
void ul_pages_close(ul_pages *pages);
