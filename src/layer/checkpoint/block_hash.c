#include "layer/checkpoint/block_hash.h"

#include "layer/support/bulk.h"

#include <stdlib.h>

enum {
    SUMS = 4,
    BATCH = 32 /* Blocks. */
};

/* Of a copy, since the saved contents may change while the lock is released. */
typedef struct batch {
    size_t first, count;
    uint64_t size;
    uint32_t *words;
    struct ul_block blocks[BATCH];
} batch;

/* `words` is NULL for zeros. */
static void hash_words(const uint32_t *words, uint32_t count, uint32_t hash[SUMS])
{
    static const uint32_t strides[SUMS] = {0x6A09E667U, 0xBB67AE85U, 0x3C6EF373U, 0xA54FF539U};
    static const uint32_t factors[SUMS] = {0x510E527FU, 0x9B05688DU, 0x1F83D9ABU, 0x5BE0CD19U};
    uint32_t sums[SUMS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t word = words ? words[i] : 0;
        for (int sum = 0; sum < SUMS; sum++) {
            uint32_t x = word + (i + 1) * strides[sum];
            x = (x ^ x >> 16) * factors[sum];
            x = (x ^ x >> 15) * 0x9E3779B9U;
            sums[sum] += x ^ x >> 16;
        }
    }
    memcpy(hash, sums, sizeof sums);
}

static void hash_zeros(const ul_resource *buffer)
{
    struct ul_block *blocks = buffer->blocks->blocks;
    for (size_t i = 0; i < ul_block_count(buffer->width); i++) {
        uint32_t size = ul_block_bytes(buffer->width, i);
        if (i > 0 && size == UL_BLOCK_BYTES)
            blocks[i] = blocks[i - 1];
        else if (!blocks[i].known)
            hash_words(NULL, size / 4, blocks[i].hash);
        blocks[i].known = true;
    }
}

/* From the next unknown block on; it is empty if there is none. */
static bool begin_batch(batch *work, const ul_resource *buffer, size_t *next)
{
    const ul_blob *saved = buffer->cells[0].saved;
    size_t end = ul_block_count(buffer->width);
    if (!saved)
        hash_zeros(buffer);
    while (*next < end && buffer->blocks->blocks[*next].known)
        ++*next;
    *work = (batch){.first = *next};
    for (; *next < end && work->count < BATCH && !buffer->blocks->blocks[*next].known; ++*next) {
        work->size += ul_block_bytes(buffer->width, *next);
        work->count++;
    }
    if (!work->count)
        return true;
    void *copy = malloc(work->size);
    const void *bytes =
        copy ? ul_blob_view(saved, work->first * (uint64_t)UL_BLOCK_BYTES, work->size, &copy)
             : NULL;
    if (!bytes) {
        free(copy);
        return false;
    }
    work->words = bytes == copy ? copy : memcpy(copy, bytes, work->size);
    return true;
}

static void hash_block(void *context, size_t index)
{
    batch *work = context;
    hash_words(work->words + index * (UL_BLOCK_BYTES / 4), ul_block_bytes(work->size, index) / 4,
               work->blocks[index].hash);
    work->blocks[index].known = true;
}

static void note_hashes(const batch *work, ul_block_record *record)
{
    for (size_t i = 0; i < work->count; i++)
        if (!record->blocks[work->first + i].known)
            record->blocks[work->first + i] = work->blocks[i];
}

bool ul_hash_all_blocks(const ul_resource *buffer)
{
    for (size_t next = 0; next < ul_block_count(buffer->width);) {
        batch work;
        if (!begin_batch(&work, buffer, &next))
            return false;
        ul_for_each_in_bulk(work.count, work.size, hash_block, &work);
        note_hashes(&work, buffer->blocks);
        free(work.words);
    }
    return true;
}

bool ul_hash_next_blocks(ul_resource *buffer, size_t *next)
{
    batch work;
    if (!begin_batch(&work, buffer, next))
        return false;
    uint64_t version = buffer->saved_version;
    ul_device_step_out(buffer->base.device);
    for (size_t i = 0; i < work.count; i++)
        hash_block(&work, i);
    free(work.words);
    ul_device_step_in(buffer->base.device);
    if (buffer->blocks && buffer->saved_version == version)
        note_hashes(&work, buffer->blocks);
    return true;
}
