#include "layer/support/pages.h"

#include "common/memory_limit.h"
#include "layer/support/extents.h"
#include "layer/support/numbers.h"

#include <assert.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE (2 * UL_MIB)
#define LARGEST_SHARED_REGION (256 * UL_MIB)

typedef struct region {
    unsigned char *base;
    uint64_t size;
    ul_extents extents;
} region;

static uint64_t in_pages(uint64_t size)
{
    return ul_round_up(size, (uint64_t)sysconf(_SC_PAGESIZE));
}

static unsigned char *map_aligned(uint64_t size)
{
    unsigned char *start = ul_may_map(size) ? mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE,
                                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                            : MAP_FAILED;
    if (start == MAP_FAILED)
        return NULL;
    const uint64_t before = ul_round_up((uintptr_t)start, HUGE_PAGE) - (uintptr_t)start;
    if (before > 0)
        munmap(start, before);
    munmap(start + before + size, HUGE_PAGE - before);
    madvise(start + before, size, MADV_HUGEPAGE);
    return start + before;
}

static void *take_from(region *from, uint64_t size)
{
    const uint64_t end = from->extents.end;
    const uint64_t offset = ul_extents_take(&from->extents, size);
    if (from->extents.end <= from->size)
        return from->base + offset;
    from->extents.end = end;
    return NULL;
}

void *ul_pages_take(ul_pages *pages, uint64_t size)
{
    size = in_pages(size);
    UL_ARRAY_EACH (region, candidate, &pages->regions) {
        void *block = take_from(candidate, size);
        if (block)
            return block;
    }
    /* Regions grow with what is in use, so that there are few, and little in them is spare. */
    region added = {.size = ul_round_up(
                        ul_max(size, ul_min(pages->mapped / 4, LARGEST_SHARED_REGION)), HUGE_PAGE)};
    if (!ul_array_reserve(&pages->regions, pages->regions.count + 1, sizeof added) ||
        !(added.base = map_aligned(added.size)))
        return NULL;
    void *block = take_from(&added, size);
    UL_ARRAY_AT(region, &pages->regions, pages->regions.count++) = added;
    pages->mapped += added.size;
    return block;
}

static void unmap(region *unused)
{
    munmap(unused->base, unused->size);
    ul_array_free(&unused->extents.gaps);
}

void ul_pages_give_back(ul_pages *pages, void *block, uint64_t size)
{
    region *owner = pages->regions.items;
    while ((uintptr_t)block - (uintptr_t)owner->base >= owner->size)
        owner++;
    assert(owner < (region *)pages->regions.items + pages->regions.count);

    size = in_pages(size);
    ul_extents_give_back(&owner->extents, (uintptr_t)block - (uintptr_t)owner->base, size);
    if (owner->extents.end == 0) {
        pages->mapped -= owner->size;
        unmap(owner);
        *owner = UL_ARRAY_AT(region, &pages->regions, --pages->regions.count);
    } else if (madvise(block, size, MADV_DONTNEED) != 0) {
        memset(block, 0, size); /* Locked pages cannot be dropped, which would have zeroed them. */
    }
}

void ul_pages_expect(void *start, uint64_t size, bool dense)
{
    const uintptr_t from = in_pages((uintptr_t)start), to = (uintptr_t)start + size;
    if (to > from)
        madvise((void *)from, to - from, dense ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void ul_pages_close(ul_pages *pages)
{
    UL_ARRAY_EACH (region, left, &pages->regions)
        unmap(left);
    ul_array_free(&pages->regions);
    *pages = (ul_pages){0};
}

void ul_trim_heap(void)
{
    malloc_trim(0);
}
