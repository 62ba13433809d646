/* A buffer's map state. The functions that return bool follow the rule of submit.h. */
#pragma once

#include "layer/base/events.h"
#include "layer/objects/buffer.h"

/* Gives a new buffer the mapping that it asked for. False when memory is short. */
bool ul_buffer_map_at_creation(ul_buffer *buffer);
/* On true, `event` has been taken over, even if the map was refused. */
bool ul_buffer_map(ul_buffer *buffer, WGPUMapMode mode, size_t offset, size_t size,
                   ul_event *event);
bool ul_buffer_unmap(ul_buffer *buffer);
/* Ends a mapping or aborts a pending one, writing nothing. Works on an ended device too. */
void ul_buffer_drop_mapping(ul_buffer *buffer);
/* NULL unless the whole range is mapped. Needs no lock. */
void *ul_buffer_mapped_range(ul_buffer *buffer, size_t offset, size_t size);
