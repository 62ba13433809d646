#include "layer/resources/readback.h"

#include "common/clock.h"
#include "layer/device/connection.h"
#include "layer/resources/staging.h"
#include "layer/support/bulk.h"
#include "layer/support/hash.h"
#include "layer/support/numbers.h"

enum {
    ROW_ALIGNMENT = 256,
    WORD_ROOM = ROW_ALIGNMENT, /* At the start of staging memory, for the canary's words. */
    /* Each band of an image is a copy for the GPU. A buffer's pieces share one, so they can be
     * small enough to spread evenly over the threads that copy them out and hash them. */
    LARGEST_BAND = UL_STAGING_CHUNK / 4 - UL_HASHED_PIECE,
    LARGEST_PIECE = LARGEST_BAND / 3 / UL_HASHED_PIECE * UL_HASHED_PIECE,
    LARGEST_GAP = 1024, /* That is read along, to save a copy. */
    CANARY_WORDS = 512,
    NUMBER_WORDS = 4 /* Digits of a staging buffer's number, to the base CANARY_WORDS. */
};

/* Bytes for staging: of a buffer, as one row, or of an image. It holds on to its source. */
typedef struct piece {
    WGPUBuffer buffer;
    uint64_t buffer_offset;
    ul_image image;
    ul_address to;
    uint64_t staging_offset;
    uint64_t copy_bytes; /* Of a buffer. 0 if the copy of an earlier piece brings this one too. */
    size_t chunk;
} piece;

/* One staging buffer: the canary's words, and some pieces. */
typedef struct chunk {
    ul_staging staging;
    size_t first_piece, end_piece;
    uint64_t used;
    uint64_t number; /* Of a new staging buffer, among those of the device; otherwise 0. */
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
    *readback = (ul_readback){
        .device = device,
        .encoder = ul_gpu.DeviceCreateCommandEncoder(device->base.twin, NULL),
    };
    if (ul_quirk.errors_come_late)
        ul_check_attach(ul_check_begin(device, UL_MEMORY_SCOPES, false), &readback->check, readback,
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
                        : LARGEST_BAND / (uint32_t)ul_round_up(image.row_bytes, ROW_ALIGNMENT);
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
        if (part->copy_bytes)
            ul_gpu.CommandEncoderCopyBufferToBuffer(encoder, part->buffer, part->buffer_offset,
                                                    staging, part->staging_offset,
                                                    part->copy_bytes);
        return;
    }
    WGPUTexelCopyBufferInfo to = {
        .buffer = staging, .layout = {part->staging_offset, (uint32_t)pitch_of(part), image->rows}};
    ul_gpu.CommandEncoderCopyTextureToBuffer(
        encoder, &image->place, &to,
        &(WGPUExtent3D){image->width, image->rows * image->block_height, 1});
}

static uint64_t canary_word(const ul_device *device, uint64_t place)
{
    return ul_hash(NULL, 0, ul_resources_of(device)->canary_seed + place);
}

/* A buffer that has been used holds a known word, so the next one will do. A new one may lie where
 * a freed one has left any words at all, so its number is spelled out too. */
static size_t word_count(const chunk *sent)
{
    return sent->number ? 1 + NUMBER_WORDS : 1;
}

/* The place in the canary of the chunk's word with this index. */
static uint64_t word_place(const chunk *sent, size_t index)
{
    uint64_t turn = index ? sent->number : sent->staging.uses;
    for (; index > 1; index--)
        turn /= CANARY_WORDS;
    return turn % CANARY_WORDS;
}

WGPUBuffer ul_canary(ul_device *device)
{
    ul_tool_key key = {.kind = UL_TOOL_CANARY};
    WGPUBuffer canary = ul_tool_find(device, key);
    if (canary)
        return canary;
    /* Fresh staging memory may hold the words of an earlier device, or process. */
    ul_resources_of(device)->canary_seed = ul_hash(&device, sizeof(void *), ul_now());
    uint64_t words[CANARY_WORDS + 1] = {0}; /* The last is for `confirm`. */
    for (uint32_t i = 0; i < CANARY_WORDS; i++)
        words[i] = canary_word(device, i);
    canary = ul_make_buffer(device, "unlost canary",
                            WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, sizeof words);
    if (!ul_trap_sprung())
        ul_gpu.QueueWriteBuffer(device->gpu.queue, canary, 0, words, sizeof words);
    return ul_tool_add(device, key, UL_Buffer, canary);
}

/* Whether the copy of `leader`, lengthened by little more than `part`, would bring that too. */
static bool continues(const piece *leader, const piece *part)
{
    return leader && part->buffer && part->buffer == leader->buffer &&
           part->buffer_offset >= leader->buffer_offset &&
           part->buffer_offset - leader->buffer_offset <= leader->copy_bytes + LARGEST_GAP;
}

/* Packs pieces from `first` on into one staging buffer. Returns the first that is left over. */
static size_t lay_out_chunk(ul_readback *readback, size_t first)
{
    chunk *filled = ul_array_push(&readback->chunks, sizeof *filled);
    if (!filled) {
        ul_raise_out_of_memory();
        return readback->pieces.count;
    }
    *filled = (chunk){.first_piece = first, .end_piece = first, .used = WORD_ROOM};
    piece *pieces = readback->pieces.items, *leader = NULL;
    for (; filled->end_piece < readback->pieces.count; filled->end_piece++) {
        piece *part = &pieces[filled->end_piece];
        uint64_t size = pitch_of(part) * part->image.rows;
        if (filled->end_piece > first && filled->used + LARGEST_GAP + size > UL_STAGING_CHUNK)
            break;
        part->chunk = readback->chunks.count - 1;
        if (continues(leader, part)) {
            uint64_t skipped = part->buffer_offset - leader->buffer_offset;
            part->staging_offset = leader->staging_offset + skipped;
            leader->copy_bytes = ul_max(leader->copy_bytes, skipped + part->image.row_bytes);
            filled->used = leader->staging_offset + ul_round_up(leader->copy_bytes, ROW_ALIGNMENT);
        } else {
            leader = part;
            part->staging_offset = filled->used;
            part->copy_bytes = part->image.row_bytes;
            filled->used += size;
        }
    }

    uint64_t least = readback->bytes > UL_STAGING_CHUNK ? UL_STAGING_CHUNK : 0;
    filled->staging = ul_staging_take(readback->device, ul_max(filled->used, least));
    if (filled->staging.uses++ == 0)
        filled->number = ++ul_resources_of(readback->device)->staging_numbered;
    return filled->end_piece;
}

bool ul_readback_lay_out(ul_readback *readback)
{
    readback->canary = ul_trap_sprung() ? NULL : ul_canary(readback->device);
    if (!readback->canary)
        return false;
    size_t next = 0;
    do
        next = lay_out_chunk(readback, next);
    while (next < readback->pieces.count);
    return !ul_trap_sprung();
}

void ul_readback_encode(const ul_readback *readback, WGPUCommandEncoder encoder)
{
    UL_ARRAY_EACH (chunk, filled, &readback->chunks) {
        for (size_t i = filled->first_piece; i < filled->end_piece; i++)
            encode_piece(encoder, &UL_ARRAY_AT(piece, &readback->pieces, i),
                         filled->staging.buffer);
        for (size_t i = 0; i < word_count(filled); i++)
            ul_gpu.CommandEncoderCopyBufferToBuffer(
                encoder, readback->canary, word_place(filled, i) * sizeof(uint64_t),
                filled->staging.buffer, i * sizeof(uint64_t), sizeof(uint64_t));
    }
}

WGPUCommandBuffer ul_readback_finish(ul_readback *readback)
{
    if (!ul_readback_lay_out(readback))
        return NULL;
    ul_readback_encode(readback, readback->encoder);
    WGPUCommandBuffer commands = ul_gpu.CommandEncoderFinish(readback->encoder, NULL);
    ul_gpu.CommandEncoderRelease(readback->encoder);
    readback->encoder = NULL;
    if (!ul_trap_sprung())
        return commands;
    ul_gpu.CommandBufferRelease(commands);
    return NULL;
}

bool ul_readback_note_submitted(ul_readback *readback)
{
    const ul_timeline *timeline = &readback->device->timeline;
    release_sources(readback);
    UL_ARRAY_EACH (chunk, sent, &readback->chunks) {
        sent->map = ul_ticket_for_map(sent->staging.buffer, WGPUMapMode_Read, 0, sent->used);
        if (!sent->map) {
            ul_raise_out_of_memory();
            return false;
        }
    }
    readback->index = timeline->last_index;
    readback->serial = timeline->submitted;
    readback->time = ul_now_with_sleep();
    return true;
}

static void end_check(ul_readback *readback)
{
    if (ul_quirk.errors_come_late && !readback->check_ended) {
        ul_check_waive_proof(readback->check);
        ul_check_end(readback->check, NULL);
    }
    readback->check_ended = true;
}

bool ul_readback_submit(ul_readback *readback)
{
    ul_device *device = readback->device;
    WGPUCommandBuffer commands = ul_readback_finish(readback);
    if (commands) {
        ul_timeline_submit(device, 1, &commands, true);
        ul_gpu.CommandBufferRelease(commands);
    }
    bool sent = commands && !ul_trap_sprung() && !ul_device_is_troubled(device) &&
                ul_readback_note_submitted(readback);
    end_check(readback);
    return sent;
}

static bool is_answered(const ul_readback *readback)
{
    UL_ARRAY_EACH (chunk, sent, &readback->chunks)
        if (sent->map->answer == UL_UNANSWERED)
            return false;
    return true;
}

/* Real work, since a driver may not pass an empty submission on to the kernel. */
static void confirm(ul_device *device)
{
    ul_trap trap;
    ul_trap_open(&trap);
    WGPUCommandEncoder encoder = ul_gpu.DeviceCreateCommandEncoder(device->base.twin, NULL);
    ul_gpu.CommandEncoderClearBuffer(encoder, ul_canary(device), CANARY_WORDS * sizeof(uint64_t),
                                     sizeof(uint64_t));
    if (!ul_timeline_submit_encoder(device, encoder))
        ul_device_mark_lost(device, "it took no work after a long submission");
    ul_trap_close(&trap);
}

bool ul_readback_is_ready(ul_readback *readback)
{
    ul_device *device = readback->device;
    if (readback->check || !is_answered(readback))
        return false;
    ul_timeline_note_progress(device, readback->index);
    if (device->timeline.unconfirmed && ul_timeline_may_send(device) &&
        !ul_device_is_troubled(device))
        confirm(device);
    return !device->timeline.unconfirmed;
}

uint64_t ul_readback_awaited_index(const ul_readback *readback)
{
    return is_answered(readback) ? readback->device->timeline.last_index : readback->index;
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

static bool is_canary_word(const ul_device *device, uint64_t word)
{
    for (uint64_t place = 0; place < CANARY_WORDS; place++)
        if (word == canary_word(device, place))
            return true;
    return false;
}

static void check_words(ul_device *device, const chunk *sent)
{
    for (size_t i = 0; i < word_count(sent); i++) {
        uint64_t word = 0;
        if (sent->mapped)
            memcpy(&word, sent->mapped + (i * sizeof word), sizeof word);
        if (word == canary_word(device, word_place(sent, i)))
            continue;
        bool untouched = !word || is_canary_word(device, word);
        ul_device_mark_lost(device, untouched ? "the GPU dropped submitted work"
                                              : "video memory lost its contents");
        return;
    }
}

bool ul_readback_open(ul_readback *readback)
{
    ul_device *device = readback->device;
    assert(!device->timeline.unconfirmed);
    if (readback->refusal[0])
        return false;
    UL_ARRAY_EACH (chunk, sent, &readback->chunks) {
        if (sent->map->answer != UL_GRANTED)
            ul_device_mark_lost(device, "a readback could not be mapped");
        if (ul_device_is_troubled(device))
            return false;
        sent->mapped = ul_gpu.BufferGetConstMappedRange(sent->staging.buffer, 0, sent->used);
        check_words(device, sent);
    }
    if (ul_device_is_troubled(device))
        return false;
    ul_resources *all = ul_resources_of(device);
    all->proven_serial = ul_max(all->proven_serial, readback->serial);
    all->proven_time = ul_max(all->proven_time, readback->time);
    return true;
}

typedef struct delivery {
    const ul_readback *readback;
    ul_sink *sink;
    void *context;
    atomic_bool refused;
} delivery;

static void deliver_piece(void *context, size_t index)
{
    delivery *self = context;
    const piece *part = &UL_ARRAY_AT(piece, &self->readback->pieces, index);
    const chunk *sent = &UL_ARRAY_AT(chunk, &self->readback->chunks, part->chunk);
    if (!self->refused && !deliver(part, sent->mapped, self->sink, self->context))
        self->refused = true;
}

bool ul_readback_copy_out(const ul_readback *readback, ul_sink *sink, void *context)
{
    delivery self = {readback, sink, context, false};
    ul_for_each_in_bulk(readback->pieces.count, readback->bytes, deliver_piece, &self);
    return !self.refused;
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
