#include "layer/checkpoint/preparation.h"

#include "layer/checkpoint/block_diff.h"
#include "layer/checkpoint/block_hash.h"
#include "layer/journal/marks.h"
#include "layer/resources/staging.h"

static bool will_be_diffed(const ul_resource *resource)
{
    return ul_dirty_bytes(resource) && !ul_is_written_in_patches(resource) &&
           ul_diff_room(resource);
}

uint64_t ul_checkpoint_size(const ul_device *device)
{
    uint64_t bytes = 0;
    UL_LIST_EACH (link, &ul_journal_of(device)->pinned) {
        const ul_resource *resource = UL_PINNED(link);
        bytes += will_be_diffed(resource) ? ul_diff_room(resource) : ul_dirty_bytes(resource);
    }
    return bytes;
}

static size_t chunks_needed(const ul_device *device)
{
    uint64_t bytes = ul_checkpoint_size(device);
    /* Chunks are never quite full. */
    return bytes <= UL_STAGING_CHUNK ? 0 : (bytes + bytes / 32) / UL_STAGING_CHUNK + 1;
}

static ul_resource *first_unhashed(const ul_device *device)
{
    UL_LIST_EACH (link, &ul_journal_of(device)->pinned)
        if (will_be_diffed(UL_PINNED(link)) && !ul_diff_is_prepared(UL_PINNED(link)))
            return UL_PINNED(link);
    return NULL;
}

bool ul_checkpoint_needs_preparation(const ul_device *device)
{
    return chunks_needed(device) > ul_staging_chunks(device) || first_unhashed(device);
}

static bool is_wanted(ul_device *device)
{
    return ul_checkpoints_of(device)->preparation == UL_PREPARATION_WANTED &&
           ul_device_is_protected(device) && !ul_device_is_troubled(device);
}

static bool hash_saved_blocks(ul_device *device, ul_resource *buffer)
{
    bool hashed = ul_diff_prepare_shaders(device);
    for (size_t next = 0; hashed && next < ul_block_count(buffer->width) && is_wanted(device);)
        hashed = ul_resource_is_alive(buffer) && ul_diff_make_record(buffer) &&
                 ul_hash_next_blocks(buffer, &next);
    return hashed;
}

void ul_prepare_checkpoint(ul_device *device)
{
    for (size_t chunks = chunks_needed(device); ul_staging_chunks(device) < chunks;)
        if (!is_wanted(device) || !ul_staging_add_chunk(device))
            break;

    /* Bounded, since the program may be writing to the saved contents as fast as we hash them. */
    size_t turns = 0;
    UL_LIST_EACH (link, &ul_journal_of(device)->pinned)
        turns++;
    for (ul_resource *buffer; turns-- && is_wanted(device) && (buffer = first_unhashed(device));) {
        ul_object_hold(&buffer->base);
        if (!hash_saved_blocks(device, buffer))
            turns = 0;
        ul_object_let_go(&buffer->base);
    }
    if (ul_checkpoints_of(device)->preparation == UL_PREPARATION_WANTED)
        ul_checkpoints_of(device)->preparation = UL_PREPARED;
}
