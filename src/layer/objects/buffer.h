/* A buffer's twin is always a plain copyable buffer. Mappings are host memory of ours, so that a
 * mapped pointer outlives the device. */
#pragma once

#include "layer/objects/objects.h"
#include "layer/resources/resource.h"

typedef struct ul_buffer {
    ul_resource resource;
    uint64_t size;
    WGPUBufferUsage usage;
    bool mapped_at_creation;
    ul_use read_whole;

    WGPUBufferMapState map_state;
    bool first_mapping; /* The one that it was created with. */
    WGPUMapMode map_mode;
    size_t map_offset, map_size;
    unsigned char *host;               /* The mapped range, or all of a mirrored buffer. */
    ul_link *pending_map;              /* Its place among the requests that are pending. */
    WGPUBufferMapState promised_state; /* After the calls that await a recovery; 0 if none do. */
} ul_buffer;

UL_DECLARE_CAST(buffer, Buffer)

extern const ul_resource_class ul_buffer_class;

void ul_buffer_init(ul_buffer *buffer, const WGPUBufferDescriptor *descriptor);
/* See lookup.h. It is also mapped if the buffer is. A rejected one must be current. */
WGPUBuffer ul_buffer_make_decoy(const ul_buffer *buffer);

/* A decoy that is also destroyed if the buffer is. */
WGPUBuffer ul_buffer_make_likeness(const ul_buffer *buffer);

/* Only the host can write such a buffer, so its mapping is kept and never read back. */
static inline bool ul_buffer_is_mirrored(const ul_buffer *buffer)
{
    return (buffer->usage & ~WGPUBufferUsage_CopySrc) == WGPUBufferUsage_MapWrite;
}
