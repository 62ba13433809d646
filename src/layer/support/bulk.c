#include "layer/support/bulk.h"

#include "layer/support/hash.h"
#include "layer/support/numbers.h"

#include <assert.h>
#include <stdatomic.h>
#include <string.h>

enum {
    WORTH_THREADS = 2 << 20,
    HUGE_PAGE = 2 << 20,
    HASHED_BY_ONE_THREAD = 1 << 20
};

void ul_for_each_in_bulk(size_t count, uint64_t bytes, void (*run)(void *context, size_t index),
                         void *context)
{
    if (count < 2 || bytes < WORTH_THREADS) {
        for (size_t i = 0; i < count; i++)
            run(context, i);
        return;
    }
    ul_job job = {.run = run, .context = context, .pieces = count};
    ul_job_start(&job);
    ul_job_finish(&job);
}

static void copy_piece(void *context, size_t index)
{
    const ul_bulk_copy *self = context;
    size_t offset = index * self->piece;
    memcpy(self->to + offset, self->from + offset, ul_min(self->size - offset, self->piece));
}

void ul_bulk_copy_start(ul_bulk_copy *copy, void *to, const void *from, size_t size)
{
    /* Small enough to keep all threads busy. But two that first touch the same huge page would each
     * zero one. */
    size_t piece = size < HUGE_PAGE       ? HUGE_PAGE / 8
                   : size < 8 * HUGE_PAGE ? HUGE_PAGE / 2
                                          : HUGE_PAGE;
    ul_job job = {.run = copy_piece, .context = copy, .pieces = ul_divide_up(size, piece)};
    *copy = (ul_bulk_copy){job, to, from, size, piece};
    ul_job_start(&copy->job);
}

void ul_bulk_copy_finish(ul_bulk_copy *copy)
{
    ul_job_finish(&copy->job);
}

void ul_copy_in_bulk(void *to, const void *from, size_t size)
{
    if (size < WORTH_THREADS) {
        memcpy(to, from, size);
        return;
    }
    ul_bulk_copy copy;
    ul_bulk_copy_start(&copy, to, from, size);
    ul_bulk_copy_finish(&copy);
}

uint64_t ul_hash_part(const void *data, size_t size, uint64_t offset)
{
    assert(offset % UL_HASHED_PIECE == 0);
    uint64_t sum = 0;
    for (size_t done = 0; done < size; done += UL_HASHED_PIECE)
        sum += ul_hash((const char *)data + done, ul_min(size - done, UL_HASHED_PIECE),
                       (offset + done) / UL_HASHED_PIECE);
    return sum;
}

uint64_t ul_copy_and_hash_part(void *to, const void *from, size_t size, uint64_t offset)
{
    uint64_t sum = 0;
    for (size_t done = 0; done < size; done += UL_HASHED_PIECE) {
        size_t piece = ul_min(size - done, UL_HASHED_PIECE);
        memcpy((char *)to + done, (const char *)from + done, piece);
        sum += ul_hash_part((char *)to + done, piece, offset + done);
    }
    return sum;
}

typedef struct hashing {
    const char *bytes;
    size_t size;
    _Atomic uint64_t sum;
} hashing;

static void hash_piece(void *context, size_t index)
{
    hashing *self = context;
    size_t offset = index * HASHED_BY_ONE_THREAD;
    self->sum += ul_hash_part(self->bytes + offset,
                              ul_min(self->size - offset, HASHED_BY_ONE_THREAD), offset);
}

uint64_t ul_hash_in_bulk(const void *data, size_t size)
{
    hashing self = {data, size, 0};
    ul_for_each_in_bulk(ul_divide_up(size, HASHED_BY_ONE_THREAD), size, hash_piece, &self);
    return self.sum;
}
