#include "layer/journal/marks.h"

enum {
    BYTES_PER_PATCH = 4096 /* What a copy costs besides its bytes. */
};

bool ul_any_marked(const ul_use *use, uint8_t mark)
{
    if (!(use->resource->history->some_marks & mark))
        return false;
    UL_EACH_CELL (cell, use)
        if (ul_marks_of(use->resource, cell) & mark)
            return true;
    return false;
}

static bool contains(const ul_use *outer, const ul_use *inner)
{
    return inner->first_layer >= outer->first_layer &&
           inner->first_layer + inner->layers <= outer->first_layer + outer->layers &&
           inner->first_mip >= outer->first_mip &&
           inner->first_mip + inner->mips <= outer->first_mip + outer->mips &&
           !(inner->planes & ~outer->planes);
}

/* Thousands of bind groups may name the same thousands of cells, so that is remembered. */
void ul_change_marks(const ul_use *use, uint8_t set, uint8_t clear)
{
    const ul_resource *resource = use->resource;
    ul_history *history = resource->history;
    bool common =
        (history->common_marks & set) == set && (!set || contains(&history->common_range, use));
    if (common && !(history->some_marks & clear))
        return;
    UL_EACH_CELL (cell, use)
        history->marks[cell - resource->cells] = (ul_marks_of(resource, cell) & ~clear) | set;
    history->some_marks |= set;
    history->common_marks &= ~clear;
    if (!common && !clear) {
        history->common_marks = set;
        history->common_range = *use;
    }
}

void ul_change_all_marks(const ul_resource *resource, uint8_t set, uint8_t clear)
{
    ul_history *history = resource->history;
    for (size_t i = 0; i < resource->cell_count; i++)
        history->marks[i] = (history->marks[i] & ~clear) | set;
    history->some_marks = (history->some_marks & ~clear) | set;
    history->common_marks = set;
    history->common_range =
        (ul_use){.layers = resource->layers, .mips = (uint8_t)resource->mips, .planes = 3};
}

void ul_mark_cell(const ul_resource *resource, size_t index, uint8_t set)
{
    resource->history->marks[index] |= set;
    resource->history->some_marks |= set;
}

static void count_written(const ul_use *use)
{
    ul_history *history = use->resource->history;
    if (!use->box || !ul_box_is_inside(use->resource, use->box))
        history->written_bytes = UINT64_MAX;
    else if (history->written_bytes != UINT64_MAX)
        history->written_bytes += ul_shape_bytes(use->box->shape) + BYTES_PER_PATCH;
}

void ul_mark_written(const ul_use *use, const ul_entry *entry, bool doubtful)
{
    bool by_host = entry->kind == UL_HOST_WRITE &&
                   ((entry->data && ul_saved_can_take(use->resource, &entry->box)) ||
                    !ul_resource_is_kept(use->resource));
    count_written(use);
    use->resource->history->other_writes |= !by_host || !entry->data ||
                                            entry->data->size <= UL_SMALL_ENTRY ||
                                            use->access & UL_OVERWRITES;
    use->resource->history->last_write = entry->kind == UL_HOST_WRITE ? entry : NULL;
    uint8_t writer = by_host ? UL_HOST_WRITTEN : UL_GPU_WRITTEN;
    bool zeroes = use->access & UL_ZEROES && !doubtful;
    ul_change_marks(use, zeroes ? writer | UL_ENDS_ZERO : writer, UL_ENDS_ZERO);
}

void ul_spread_mark(const ul_recording *recording, uint8_t mark, bool from_live)
{
    UL_ARRAY_EACH (ul_step, step, &recording->steps) {
        if (step->dropped)
            continue;
        bool marked = from_live && step->live;
        UL_EACH_USE (use, recording, step)
            marked = marked || (use->access & UL_READS && ul_resource_is_pinned(use->resource) &&
                                ul_any_marked(use, mark));
        UL_EACH_USE (use, recording, step) {
            if (marked && use->access & UL_WRITES)
                ul_change_marks(use, mark, 0);
            else if (use->access & UL_OVERWRITES)
                ul_change_marks(use, 0, mark);
        }
    }
}

bool ul_is_gpu_written(const ul_resource *resource)
{
    return resource->history->some_marks & UL_GPU_WRITTEN;
}

static uint64_t dirty_cell_bytes(const ul_resource *resource)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < resource->cell_count; i++) {
        if ((resource->history->marks[i] & (UL_GPU_WRITTEN | UL_ENDS_ZERO)) != UL_GPU_WRITTEN)
            continue;
        ul_cell_place place = ul_cell_place_of(resource, &resource->cells[i]);
        bytes += ul_shape_bytes(ul_cell_shape(resource, place.plane, place.mip));
    }
    return bytes;
}

static bool can_be_patched(const ul_resource *resource)
{
    for (size_t i = 0; i < resource->cell_count; i++)
        if (resource->cells[i].record == UL_SOURCED || resource->cells[i].record == UL_UNSAVED)
            return false;
    return true;
}

bool ul_is_written_in_patches(const ul_resource *resource)
{
    /* A buffer has the block diff to fall back on, which may well read less. */
    uint64_t most = dirty_cell_bytes(resource) / (resource->base.class->type == UL_Buffer ? 2 : 1);
    return resource->divisible && resource->history->written_bytes <= most &&
           can_be_patched(resource);
}

bool ul_is_patched_by_host(const ul_resource *resource)
{
    const ul_history *history = resource->history;
    return history->some_marks & UL_HOST_WRITTEN && !history->other_writes &&
           !ul_is_gpu_written(resource) && can_be_patched(resource);
}

uint64_t ul_dirty_bytes(const ul_resource *resource)
{
    if (!ul_is_gpu_written(resource) || !ul_resource_is_alive(resource) ||
        !ul_resource_is_kept(resource))
        return 0;
    return ul_is_written_in_patches(resource) ? resource->history->written_bytes
                                              : dirty_cell_bytes(resource);
}
