#include "layer/journal/marks.h"

bool ul_any_marked(const ul_use *use, uint8_t mark)
{
    UL_EACH_CELL (cell, use)
        if (*ul_marks_of(use->resource, cell) & mark)
            return true;
    return false;
}

void ul_change_marks(const ul_use *use, uint8_t set, uint8_t clear)
{
    UL_EACH_CELL (cell, use)
        *ul_marks_of(use->resource, cell) = (*ul_marks_of(use->resource, cell) & ~clear) | set;
}

void ul_mark_written(const ul_use *use, const ul_entry *entry, bool doubtful)
{
    bool by_host = entry->kind == UL_HOST_WRITE &&
                   ((entry->data && ul_saved_can_take(use->resource, &entry->box)) ||
                    !ul_resource_is_kept(use->resource));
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

uint64_t ul_dirty_bytes(const ul_resource *resource)
{
    if (!ul_resource_is_alive(resource) || !ul_resource_is_kept(resource))
        return 0;
    uint64_t bytes = 0;
    for (size_t i = 0; i < resource->cell_count; i++) {
        if ((resource->history->marks[i] & (UL_GPU_WRITTEN | UL_ENDS_ZERO)) != UL_GPU_WRITTEN)
            continue;
        ul_cell_place place = ul_cell_place_of(resource, &resource->cells[i]);
        bytes += ul_shape_bytes(ul_cell_shape(resource, place.plane, place.mip));
    }
    return bytes;
}
