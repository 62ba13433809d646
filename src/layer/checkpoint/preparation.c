#include "layer/checkpoint/preparation.h"

#include "layer/checkpoint/block_diff.h"
#include "layer/journal/marks.h"
#include "layer/resources/staging.h"
#include "layer/support/numbers.h"

enum {
    STAGES = 64,
    SPARE_STAGES = 8
};

static void begin(ul_preparation *preparation, const ul_device *device)
{
    *preparation = (ul_preparation){.begun = true, .from = device->timeline.work_time};
    UL_LIST_EACH (link, &ul_journal_of(device)->pinned) {
        const ul_resource *resource = UL_PINNED(link);
        uint64_t dirty = ul_dirty_bytes(resource);
        uint64_t room = dirty ? ul_diff_room(resource) : 0;
        preparation->hashing |= room != 0;
        preparation->staging_bytes += room ? room : dirty;
    }
}

static void hash_saved_blocks(const ul_device *device, uint64_t stage)
{
    UL_LIST_EACH (link, &ul_journal_of(device)->pinned) {
        ul_resource *resource = UL_PINNED(link);
        if (ul_diff_room(resource) && ul_dirty_bytes(resource))
            ul_diff_hash_saved(resource, resource->width * stage / STAGES);
    }
}

void ul_preparation_advance(ul_preparation *preparation, ul_device *device, uint64_t due)
{
    if (!preparation->begun)
        begin(preparation, device);
    if (due <= preparation->from)
        return;
    uint64_t passed = device->timeline.work_time - preparation->from;
    uint64_t stage = ul_min(passed * (STAGES + SPARE_STAGES) / (due - preparation->from), STAGES);
    if (stage <= preparation->stage)
        return;
    preparation->stage = stage;
    if (preparation->hashing)
        hash_saved_blocks(device, stage);
    if (preparation->staging_bytes <= UL_STAGING_CHUNK)
        return;
    /* Chunks are never quite full. */
    uint64_t chunks = preparation->staging_bytes / UL_STAGING_CHUNK + 2;
    if (!ul_staging_reserve(device, chunks * stage / STAGES))
        preparation->staging_bytes = 0;
}
