/* WebAssembly's memory has no pages to choose from, so every block comes from the heap. */
#include "layer/support/pages.h"

void *ul_pages_take(ul_pages *pages, uint64_t size)
{
    (void)pages, (void)size;
    return NULL;
}

void ul_pages_give_back(ul_pages *pages, void *block, uint64_t size)
{
    (void)pages, (void)block, (void)size;
}

void ul_pages_expect(void *start, uint64_t size, bool dense)
{
    (void)start, (void)size, (void)dense;
}

void ul_pages_close(ul_pages *pages)
{
    (void)pages;
}

void ul_trim_heap(void)
{
}
