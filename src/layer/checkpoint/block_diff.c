#include "layer/checkpoint/block_diff.h"

#include "block_diff.wgsl.h"
#include "layer/checkpoint/block_hash.h"
#include "layer/device/connection.h"

#include <stdlib.h>

enum {
    SMALLEST_BUFFER = 1 << 20,
    WINDOW_BLOCKS = 1024, /* Bound at once. */
    WINDOW_BYTES = WINDOW_BLOCKS * UL_BLOCK_BYTES,
    THREADS = 64,
    SUMS = 4
};

/* Sent to the GPU with the saved hash, and read back with the present one. */
typedef struct row {
    uint32_t hash[SUMS];
    uint32_t changed;
    uint32_t padding[3];
} row;

struct ul_diff {
    ul_resource *buffer;
    size_t blocks, table_bytes;
    row *rows;
    uint64_t data_bytes;
    ul_blob *data; /* The changed blocks, in order. */
};

bool ul_diff_suits(const ul_resource *resource)
{
    const WGPULimits *limits = &resource->base.device->capabilities.limits;
    return resource->base.class->type == UL_Buffer &&
           ul_as_buffer(resource)->usage & WGPUBufferUsage_Storage &&
           resource->width >= SMALLEST_BUFFER && resource->width % 4 == 0 &&
           limits->maxStorageBufferBindingSize >= WINDOW_BYTES &&
           limits->maxStorageBuffersPerShaderStage >= 4 &&
           limits->maxComputeInvocationsPerWorkgroup >= THREADS;
}

static size_t expected_changes(const ul_resource *buffer)
{
    if (buffer->blocks)
        return buffer->blocks->expected_changes;
    /* What the host filled is likely to be weights; what it did not, to be state. */
    return ul_block_count(buffer->width) / (buffer->cells[0].saved ? 64 : 1);
}

static uint64_t room_for(size_t changes)
{
    return (2 * (uint64_t)changes + 1) * UL_BLOCK_BYTES;
}

static bool could_pay(size_t changes, uint64_t bytes)
{
    return 2 * room_for(changes) <= bytes;
}

uint64_t ul_diff_room(const ul_resource *resource)
{
    if (!ul_diff_suits(resource) || !resource->cell_count)
        return 0;
    uint64_t room = room_for(expected_changes(resource));
    bool pays = could_pay(expected_changes(resource), resource->width) &&
                room <= resource->base.device->capabilities.limits.maxStorageBufferBindingSize;
    return pays ? room : 0;
}

void ul_diff_expect(ul_resource *buffer, size_t changes)
{
    if (!buffer->blocks)
        buffer->blocks = calloc(1, sizeof *buffer->blocks +
                                       ul_block_count(buffer->width) * sizeof(struct ul_block));
    if (buffer->blocks)
        buffer->blocks->expected_changes = changes;
}

size_t ul_diff_count_changes(const ul_blob *before, const ul_blob *after)
{
    void *scratch[2] = {NULL, NULL};
    size_t changes = 0;
    size_t blocks = ul_block_count(after->size);
    for (size_t i = 0; i < blocks && could_pay(changes, after->size); i++) {
        uint32_t size = ul_block_bytes(after->size, i);
        const char *now = ul_blob_view(after, i * UL_BLOCK_BYTES, size, &scratch[0]);
        const char *was =
            before ? ul_blob_view(before, i * UL_BLOCK_BYTES, size, &scratch[1]) : NULL;
        bool same = now && (before ? was && memcmp(now, was, size) == 0
                                   : !*now && memcmp(now, now + 1, size - 1) == 0);
        changes += !same;
    }
    free(scratch[0]);
    free(scratch[1]);
    return could_pay(changes, after->size) ? changes : blocks;
}

bool ul_diff_make_record(ul_resource *buffer)
{
    ul_diff_expect(buffer, expected_changes(buffer));
    return buffer->blocks != NULL;
}

static ul_diff *plan(ul_resource *buffer)
{
    size_t blocks = ul_block_count(buffer->width);
    bool hashed = ul_diff_make_record(buffer) && ul_hash_all_blocks(buffer);
    ul_diff *diff = hashed ? calloc(1, sizeof *diff) : NULL;
    if (!diff)
        return NULL;
    *diff = (ul_diff){
        .buffer = buffer,
        .blocks = blocks,
        .table_bytes = blocks * sizeof(row),
        .rows = calloc(blocks, sizeof(row)),
        .data_bytes = ul_diff_room(buffer),
    };
    if (!diff->rows) {
        free(diff);
        return NULL;
    }
    for (size_t i = 0; i < blocks; i++)
        memcpy(diff->rows[i].hash, buffer->blocks->blocks[i].hash, sizeof diff->rows[i].hash);
    return diff;
}

static ul_tool_key key_of(bool packing)
{
    return (ul_tool_key){.kind = UL_TOOL_BLOCK_DIFF, .variant = packing};
}

static WGPUComputePipeline compile(ul_device *device, bool packing)
{
    WGPUComputePipelineDescriptor descriptor = {
        .label = UL_TEXT("unlost diff"),
        .compute = {.module = ul_compile(device, block_diff_wgsl),
                    .entryPoint = UL_TEXT(packing ? "pack" : "compare")},
    };
    WGPUComputePipeline pipeline =
        ul_trap_sprung() ? NULL
                         : ul_gpu.DeviceCreateComputePipeline(device->base.twin, &descriptor);
    ul_gpu.ShaderModuleRelease(descriptor.compute.module);
    return pipeline;
}

static WGPUComputePipeline diff_pipeline(ul_device *device, bool packing)
{
    WGPUComputePipeline pipeline = ul_tool_find(device, key_of(packing));
    return pipeline
               ? pipeline
               : ul_tool_add(device, key_of(packing), UL_ComputePipeline, compile(device, packing));
}

bool ul_diff_prepare_shaders(ul_device *device)
{
    ul_trap trap;
    ul_trap_open(&trap);
    for (int packing = 0; packing < 2 && !ul_trap_sprung(); packing++) {
        if (ul_tool_find(device, key_of(packing)))
            continue;
        ul_device_step_out(device);
        WGPUComputePipeline pipeline = compile(device, packing);
        ul_device_step_in(device);
        ul_tool_add(device, key_of(packing), UL_ComputePipeline, pipeline);
    }
    return !ul_trap_close(&trap);
}

bool ul_diff_is_prepared(const ul_resource *buffer)
{
    for (size_t i = 0; i < ul_block_count(buffer->width); i++)
        if (!buffer->blocks || !buffer->blocks->blocks[i].known)
            return false;
    return ul_tool_find(buffer->base.device, key_of(true)) != NULL;
}

/* Compares if `packed` is NULL, and otherwise packs. */
static void encode(const ul_diff *diff, ul_readback *readback, WGPUBuffer rows, WGPUBuffer packed)
{
    WGPUComputePipeline pipeline = diff_pipeline(readback->device, packed != NULL);
    if (!pipeline)
        return;
    WGPUBuffer shares =
        ul_make_buffer(readback->device, "unlost sums", WGPUBufferUsage_Storage,
                       ul_min(diff->blocks, WINDOW_BLOCKS) * THREADS * sizeof(uint32_t[SUMS]));
    WGPUBindGroupLayout layout = ul_gpu.ComputePipelineGetBindGroupLayout(pipeline, 0);
    WGPUComputePassEncoder pass = ul_gpu.CommandEncoderBeginComputePass(readback->encoder, NULL);
    ul_gpu.ComputePassEncoderSetPipeline(pass, pipeline);
    for (uint64_t first = 0; first < diff->blocks; first += WINDOW_BLOCKS) {
        uint64_t blocks = ul_min(diff->blocks - first, WINDOW_BLOCKS);
        uint64_t offset = first * UL_BLOCK_BYTES;
        WGPUBindGroupEntry entries[] = {
            {.binding = 0,
             .buffer = diff->buffer->base.twin,
             .offset = offset,
             .size = ul_min(diff->buffer->width - offset, WINDOW_BYTES)},
            {.binding = 1, .buffer = rows, .size = (first + blocks) * sizeof(row)},
            {.binding = 2, .buffer = shares, .size = WGPU_WHOLE_SIZE},
            {.binding = 3, .buffer = packed, .size = diff->data_bytes},
        };
        WGPUBindGroupDescriptor descriptor = {
            .layout = layout, .entryCount = packed ? 4 : 3, .entries = entries};
        WGPUBindGroup group =
            ul_gpu.DeviceCreateBindGroup(readback->device->base.twin, &descriptor);
        ul_gpu.ComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
        ul_gpu.ComputePassEncoderDispatchWorkgroups(pass, (uint32_t)blocks, 1, 1);
        ul_gpu.BindGroupRelease(group);
    }
    ul_gpu.ComputePassEncoderEnd(pass);
    ul_gpu.ComputePassEncoderRelease(pass);
    ul_gpu.BindGroupLayoutRelease(layout);
    ul_gpu.BufferRelease(shares);
}

ul_diff *ul_diff_begin(ul_readback *readback, ul_resource *buffer, size_t item)
{
    ul_device *device = readback->device;
    ul_diff *diff = plan(buffer);
    if (!diff) {
        ul_raise_out_of_memory();
        return NULL;
    }
    WGPUBufferUsage usage =
        WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;
    WGPUBuffer rows = ul_make_buffer(device, "unlost hashes", usage, diff->table_bytes);
    WGPUBuffer packed = ul_make_buffer(device, "unlost changes", usage, diff->data_bytes);
    ul_gpu.QueueWriteBuffer(device->gpu.queue, rows, 0, diff->rows, diff->table_bytes);
    encode(diff, readback, rows, NULL);
    encode(diff, readback, rows, packed);
    ul_readback_add_buffer(readback, rows, 0, diff->table_bytes, (ul_address){item, 0});
    ul_readback_add_buffer(readback, packed, 0, diff->data_bytes,
                           (ul_address){item, diff->table_bytes});
    ul_gpu.BufferRelease(rows);
    ul_gpu.BufferRelease(packed);
    return diff;
}

bool ul_diff_make_room(ul_diff *diff)
{
    diff->data = ul_blob_new(&ul_resources_of(diff->buffer->base.device)->store, diff->data_bytes,
                             UL_BLOB_UNFILLED);
    return diff->data != NULL;
}

bool ul_diff_receive(ul_diff *diff, uint64_t offset, const void *bytes, size_t size)
{
    if (offset < diff->table_bytes)
        return ul_sink_to_memory(diff->rows, (ul_address){.offset = offset}, bytes, size);
    return ul_blob_write(diff->data, offset - diff->table_bytes, bytes, size);
}

bool ul_diff_is_whole(ul_diff *diff)
{
    size_t changed = 0;
    for (size_t i = 0; i < diff->blocks; i++)
        changed += diff->rows[i].changed;
    bool whole = changed * UL_BLOCK_BYTES <= diff->data_bytes;
    diff->buffer->blocks->expected_changes = whole ? changed : 2 * changed;
    return whole;
}

bool ul_diff_begin_commit(ul_diff *diff)
{
    return !diff->buffer->blocks->expected_changes ||
           ul_saved_begin_patch(diff->buffer, &diff->buffer->cells[0]);
}

bool ul_diff_patch(const ul_diff *diff)
{
    uint64_t packed = 0;
    for (size_t i = 0; i < diff->blocks; i++) {
        if (!diff->rows[i].changed)
            continue;
        if (!ul_blob_copy(diff->buffer->cells[0].saved, i * UL_BLOCK_BYTES, diff->data, packed,
                          ul_block_bytes(diff->buffer->width, i)))
            return false;
        packed += UL_BLOCK_BYTES;
    }
    return true;
}

void ul_diff_end_commit(ul_diff *diff)
{
    diff->buffer->cells[0].record = UL_SAVED;
    for (size_t i = 0; i < diff->blocks; i++) {
        struct ul_block *block = &diff->buffer->blocks->blocks[i];
        memcpy(block->hash, diff->rows[i].hash, sizeof block->hash);
        block->known = true;
    }
}

void ul_diff_free(ul_diff *diff)
{
    if (!diff)
        return;
    ul_blob_free(diff->data);
    free(diff->rows);
    free(diff);
}
