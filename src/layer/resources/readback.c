#include "layer/resources/readback.h"

#include "layer/device/connection.h"
#include "layer/resources/staging.h"
#include "layer/support/hash.h"
#include "layer/support/numbers.h"

enum {
    ROW_ALIGNMENT = 256,
    LARGEST_PIECE = UL_STAGING_CHUNK - ROW_ALIGNMENT /* The nonce follows it. */
};

/* One copy into staging: of a buffer, as one row, or of an image. It holds on to its source. */
typedef struct piece {
    WGPUBuffer buffer;
    uint64_t buffer_offset;
    ul_image image;
    ul_address to;
    uint64_t staging_offset;
} piece;

/* One staging buffer: some pieces, then the nonce. */
typedef struct chunk {
    ul_staging staging;
    size_t first_piece, end_piece;
    uint64_t nonce_offset;
    ul_ticket *map;
    const unsigned char *mapped;
} chunk;

static void note_refusal(ul_device *device, void *subject, const char *message)
{
    (void)device;
    ul_readback *readback = subject;
    ul_one_line(readback->refusal, sizeof readback->refusal, *message ? message : "rejected");
}

void ul_readback_begin(ul_readback *readback, ul_device *device)
{
    static _Atomic uint64_t issued;
    *readback = (ul_readback){
        .device = device,
        .encoder = ul_gpu.DeviceCreateCommandEncoder(device->base.twin, NULL),
        .nonce = ul_hash(NULL, 0, ++issued),
    };
    if (ul_quirk.errors_come_late)
        ul_check_attach(ul_check_begin(device, UL_ALL_SCOPES, false), &readback->check, readback,
                        note_refusal);
}

static uint64_t pitch_of(const piece *part)
{
    return ul_round_up(part->image.row_bytes, ROW_ALIGNMENT);
}

static void add_piece(ul_readback *readback, piece part)
{
    piece *slot = ul_array_push(&readback->pieces, sizeof *slot);
    if (!slot) {
        ul_raise_out_of_memory();
        return;
    }
    *slot = part;
    readback->bytes += (uint64_t)part.image.row_bytes * part.image.rows;
    if (part.buffer)
        ul_gpu.BufferAddRef(part.buffer);
    else
        ul_gpu.TextureAddRef(part.image.place.texture);
}

static void release_sources(ul_readback *readback)
{
    UL_ARRAY_EACH (piece, part, &readback->pieces) {
        ul_backend_release(UL_Buffer, part->buffer);
        ul_backend_release(UL_Texture, part->image.place.texture);
        part->buffer = NULL;
        part->image.place.texture = NULL;
    }
}

void ul_readback_add_buffer(ul_readback *readback, WGPUBuffer buffer, uint64_t offset,
                            uint64_t size, ul_address to)
{
    for (uint64_t done = 0; done < size; done += LARGEST_PIECE) {
        ul_image row = {.row_bytes = (uint32_t)ul_min(size - done, LARGEST_PIECE), .rows = 1};
        add_piece(readback, (piece){.buffer = buffer,
                                    .buffer_offset = offset + done,
                                    .image = row,
                                    .to = {to.item, to.offset + done}});
    }
}

void ul_readback_add_image(ul_readback *readback, ul_image image, ul_address to)
{
    uint32_t band = image.indivisible
                        ? image.rows
                        : LARGEST_PIECE / (uint32_t)ul_round_up(image.row_bytes, ROW_ALIGNMENT);
    for (uint32_t row = 0; row < image.rows; row += band) {
        piece part = {.image = image, .to = {to.item, to.offset + (uint64_t)row * image.row_bytes}};
        part.image.place.origin.y += row * image.block_height;
        part.image.rows = (uint32_t)ul_min(image.rows - row, band);
        add_piece(readback, part);
    }
}

static void encode_piece(WGPUCommandEncoder encoder, const piece *part, WGPUBuffer staging)
{
    const ul_image *image = &part->image;
    if (part->buffer) {
        ul_gpu.CommandEncoderCopyBufferToBuffer(encoder, part->buffer, part->buffer_offset, staging,
                                                part->staging_offset, image->row_bytes);
        return;
    }
    WGPUTexelCopyBufferInfo to = {
        .buffer = staging, .layout = {part->staging_offset, (uint32_t)pitch_of(part), image->rows}};
    ul_gpu.CommandEncoderCopyTextureToBuffer(
        encoder, &image->place, &to,
        &(WGPUExtent3D){image->width, image->rows * image->block_height, 1});
}

/* Packs pieces from `first` on into one staging buffer. Returns the first that is left over. */
static size_t encode_chunk(ul_readback *readback, size_t first, WGPUBuffer nonce)
{
    chunk *filled = ul_array_push(&readback->chunks, sizeof *filled);
    if (!filled) {
        ul_raise_out_of_memory();
        return readback->pieces.count;
    }
    *filled = (chunk){.first_piece = first, .end_piece = first};
    piece *pieces = readback->pieces.items;
    for (; filled->end_piece < readback->pieces.count; filled->end_piece++) {
        piece *part = &pieces[filled->end_piece];
        uint64_t size = pitch_of(part) * part->image.rows;
        if (filled->nonce_offset && filled->nonce_offset + size > LARGEST_PIECE)
            break;
        part->staging_offset = filled->nonce_offset;
        filled->nonce_offset += size;
    }

    uint64_t least = readback->bytes > UL_STAGING_CHUNK ? UL_STAGING_CHUNK : 0;
    filled->staging = ul_staging_take(readback->device,
                                      ul_max(filled->nonce_offset + sizeof readback->nonce, least));
    for (size_t i = first; i < filled->end_piece; i++)
        encode_piece(readback->encoder, &pieces[i], filled->staging.buffer);
    ul_gpu.CommandEncoderCopyBufferToBuffer(readback->encoder, nonce, 0, filled->staging.buffer,
                                            filled->nonce_offset, sizeof readback->nonce);
    return filled->end_piece;
}

static WGPUBuffer nonce_buffer(ul_device *device)
{
    ul_tool_key key = {.kind = UL_TOOL_NONCE};
    WGPUBuffer buffer = ul_tool_find(device, key);
    if (buffer)
        return buffer;
    WGPUBufferUsage usage = WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;
    return ul_tool_add(device, key, UL_Buffer,
                       ul_make_buffer(device, "unlost nonce", usage, sizeof(uint64_t)));
}

static bool send(ul_readback *readback)
{
    ul_device *device = readback->device;
    WGPUBuffer nonce = nonce_buffer(device);
    if (ul_trap_sprung())
        return false;
    ul_gpu.QueueWriteBuffer(device->gpu.queue, nonce, 0, &readback->nonce, sizeof readback->nonce);
    size_t next = 0;
    do
        next = encode_chunk(readback, next, nonce);
    while (next < readback->pieces.count);

    bool submitted = ul_timeline_submit_encoder(device, readback->encoder);
    readback->encoder = NULL;
    release_sources(readback);
    if (!submitted)
        return false;

    UL_ARRAY_EACH (chunk, sent, &readback->chunks) {
        sent->map = ul_ticket_for_map(sent->staging.buffer, WGPUMapMode_Read, 0,
                                      sent->nonce_offset + sizeof readback->nonce);
        if (!sent->map) {
            ul_raise_out_of_memory();
            return false;
        }
    }
    readback->index = device->timeline.last_index;
    return true;
}

static void end_check(ul_readback *readback)
{
    if (ul_quirk.errors_come_late && !readback->check_ended)
        ul_check_end(readback->check, NULL);
    readback->check_ended = true;
}

bool ul_readback_submit(ul_readback *readback)
{
    bool sent = send(readback);
    end_check(readback);
    return sent;
}

bool ul_readback_has_arrived(const ul_readback *readback)
{
    if (readback->check)
        return false;
    UL_ARRAY_EACH (chunk, sent, &readback->chunks)
        if (sent->map->answer == UL_UNANSWERED)
            return false;
    return true;
}

void ul_readback_await(const ul_readback *readback)
{
    /* Another thread's poll may have picked up our callback, and be about to run it. */
    while (UL_MAY_BLOCK && !ul_readback_has_arrived(readback) &&
           !ul_device_is_troubled(readback->device))
        ul_timeline_wait(readback->device, readback->index);
}

static bool deliver(const piece *part, const unsigned char *staged, ul_sink *sink, void *context)
{
    const ul_image *image = &part->image;
    staged += part->staging_offset;
    if (pitch_of(part) == image->row_bytes)
        return sink(context, part->to, staged, (size_t)image->row_bytes * image->rows);
    for (uint64_t row = 0; row < image->rows; row++) {
        ul_address to = {part->to.item, part->to.offset + row * image->row_bytes};
        if (!sink(context, to, staged + row * pitch_of(part), image->row_bytes))
            return false;
    }
    return true;
}

bool ul_readback_open(ul_readback *readback)
{
    ul_device *device = readback->device;
    if (readback->refusal[0])
        return false;
    UL_ARRAY_EACH (chunk, sent, &readback->chunks) {
        if (sent->map->answer != UL_GRANTED)
            ul_device_mark_lost(device, "a readback could not be mapped");
        if (ul_device_is_troubled(device))
            return false;
        sent->mapped = ul_gpu.BufferGetConstMappedRange(
            sent->staging.buffer, 0, sent->nonce_offset + sizeof readback->nonce);
        if (!sent->mapped || memcmp(sent->mapped + sent->nonce_offset, &readback->nonce,
                                    sizeof readback->nonce) != 0)
            ul_device_mark_lost(device, "the GPU dropped submitted work");
    }
    return !ul_device_is_troubled(device);
}

bool ul_readback_copy_out(const ul_readback *readback, ul_sink *sink, void *context)
{
    UL_ARRAY_EACH (chunk, sent, &readback->chunks)
        for (size_t i = sent->first_piece; i < sent->end_piece; i++)
            if (!deliver(&UL_ARRAY_AT(piece, &readback->pieces, i), sent->mapped, sink, context))
                return false;
    return true;
}

bool ul_readback_close(ul_readback *readback)
{
    UL_ARRAY_EACH (chunk, sent, &readback->chunks) {
        ul_gpu.BufferUnmap(sent->staging.buffer);
        ul_staging_give_back(readback->device, sent->staging);
        sent->staging.buffer = NULL;
    }
    /* A reset while we copied could have wiped the memory, and only asking the driver shows it. */
    if (readback->pieces.count)
        ul_timeline_poll(readback->device);
    return !ul_device_is_troubled(readback->device);
}

bool ul_readback_collect(ul_readback *readback, ul_sink *sink, void *context)
{
    return ul_readback_open(readback) && ul_readback_copy_out(readback, sink, context) &&
           ul_readback_close(readback);
}

void ul_readback_end(ul_readback *readback)
{
    end_check(readback);
    ul_check_detach(readback->check);
    ul_backend_release(UL_CommandEncoder, readback->encoder);
    release_sources(readback);
    UL_ARRAY_EACH (chunk, sent, &readback->chunks) {
        ul_backend_release(UL_Buffer, sent->staging.buffer);
        ul_ticket_drop(sent->map);
    }
    ul_array_free(&readback->pieces);
    ul_array_free(&readback->chunks);
    *readback = (ul_readback){0};
}

bool ul_sink_to_memory(void *context, ul_address to, const void *bytes, size_t size)
{
    memcpy((char *)context + to.offset, bytes, size);
    return true;
}
