#include "layer/support/pages.h"

#include "layer/support/numbers.h"

#include <sys/mman.h>
#include <unistd.h>

static uint64_t in_pages(uint64_t size)
{
    return ul_round_up(size, (uint64_t)sysconf(_SC_PAGESIZE));
}

void *ul_pages_take(ul_pages *pages, uint64_t size, uint64_t most)
{
    if (!pages->base) {
        void *base = mmap(NULL, most, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (base == MAP_FAILED)
            return NULL;
        madvise(base, most, MADV_HUGEPAGE);
        *pages = (ul_pages){.base = base, .reserved = most};
    }
    uint64_t end = pages->extents.end;
    uint64_t offset = ul_extents_take(&pages->extents, in_pages(size));
    if (pages->extents.end <= pages->reserved)
        return pages->base + offset;
    pages->extents.end = end;
    return NULL;
}

void ul_pages_give_back(ul_pages *pages, void *block, uint64_t size)
{
    /* This also zeroes them. */
    if (madvise(block, in_pages(size), MADV_DONTNEED) == 0)
        ul_extents_give_back(&pages->extents, (uint64_t)((unsigned char *)block - pages->base),
                             in_pages(size));
}

void ul_pages_close(ul_pages *pages)
{
    if (pages->base)
        munmap(pages->base, pages->reserved);
    ul_array_free(&pages->extents.gaps);
    *pages = (ul_pages){0};
}
