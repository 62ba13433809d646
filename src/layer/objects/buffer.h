/* A buffer's twin is always a plain copyable buffer. Mappings are host memory of ours, so that a
 * mapped pointer outlives the device. */
#pragma once

#include "layer/objects/objects.h"
#include "layer/resources/resource.h"

typedef enum ul_copy_state {
    UL_NO_COPY,
    UL_COPY_UNDER_WAY,
    UL_COPY_IN_HOST,
    UL_COPY_SEEN /* The program has read some of it. */
} ul_copy_state;

/* A range of what the buffer holds now, read back so that it can be mapped. */
typedef struct ul_host_copy {
    ul_copy_state state;
    uint64_t offset, size;
    uint64_t seen_offset, seen_size;
    struct ul_buffer **slot; /* While under way, where its readback points to the buffer. */
    uint64_t index;          /* Of that readback. */
    _Atomic uint64_t hash;   /* Of all of it as it arrived, by ul_hash_in_bulk. */
    unsigned unused;         /* So many in a row were never mapped. */
} ul_host_copy;

typedef struct ul_buffer {
    ul_resource resource;
    uint64_t size;
    WGPUBufferUsage usage;
    bool mapped_at_creation;
    uint64_t fresh_bytes; /* Written by the host, and not yet copied on; see journal/uploads.h. */
    uint32_t write_batch; /* See device/small_writes.h. */
    ul_use read_whole;

    _Atomic WGPUBufferMapState map_state;
    _Atomic WGPUBufferMapState promised_state; /* After the calls that await a recovery, or 0. */
    ul_link *pending_map;                      /* Its place among the requests that are pending. */
    bool first_mapping;                        /* The one that it was created with. */
    WGPUMapMode map_mode;
    uint64_t map_future; /* Of the latest request that was taken. */
    size_t map_offset, map_size;
    /* What the program has asked for of a mapping for writing lies within this. */
    atomic_size_t lent_from, lent_to;

    ul_blob *host;        /* The memory behind its mappings. */
    uint64_t host_offset; /* Of its first byte in the buffer. */
    ul_host_copy copy;
    uint32_t ride_index; /* Scratch space for commands/ride.c. */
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
