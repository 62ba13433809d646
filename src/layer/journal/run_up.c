#include "layer/journal/run_up.h"

#include "layer/journal/block_diff.h"
#include "layer/journal/marks.h"
#include "layer/objects/contents/staging.h"
#include "layer/support/numbers.h"

enum {
    STAGES = 64,
    SPARE_STAGES = 8
};

static void begin(ul_run_up *run_up, const ul_device *device)
{
    *run_up = (ul_run_up){.begun = true, .from = device->timeline.work_time};
    UL_LIST_EACH (link, &device->pinned) {
        const ul_resource *resource = UL_CONTAINER(link, ul_resource, pinned);
        uint64_t dirty = ul_dirty_bytes(resource);
        uint64_t room = dirty ? ul_diff_room(resource) : 0;
        run_up->hashing |= room != 0;
        run_up->staging_bytes += room ? room : dirty;
    }
}

static void hash_saved_blocks(const ul_device *device, uint64_t stage)
{
    UL_LIST_EACH (link, &device->pinned) {
        ul_resource *resource = UL_CONTAINER(link, ul_resource, pinned);
        if (ul_diff_room(resource) && ul_dirty_bytes(resource))
            ul_diff_hash_saved(resource, resource->width * stage / STAGES);
    }
}

void ul_run_up_advance(ul_run_up *run_up, ul_device *device, uint64_t due)
{
    if (!run_up->begun)
        begin(run_up, device);
    if (due <= run_up->from)
        return;
    uint64_t passed = device->timeline.work_time - run_up->from;
    uint64_t stage = ul_min(passed * (STAGES + SPARE_STAGES) / (due - run_up->from), STAGES);
    if (stage <= run_up->stage)
        return;
    run_up->stage = stage;
    if (run_up->hashing)
        hash_saved_blocks(device, stage);
    if (run_up->staging_bytes <= UL_STAGING_CHUNK)
        return;
    /* Chunks are never quite full. */
    uint64_t chunks = run_up->staging_bytes / UL_STAGING_CHUNK + 2;
    if (!ul_staging_reserve(device, chunks * stage / STAGES))
        run_up->staging_bytes = 0;
}
