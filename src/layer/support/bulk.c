#include "layer/support/bulk.h"

#include "layer/support/hash.h"
#include "layer/support/numbers.h"

#include <stdatomic.h>
#include <string.h>

enum {
    WORTH_THREADS = 2 << 20,
    HUGE_PAGE = 2 << 20,
    HASHED_PIECE = 1 << 20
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
    /* Two threads that first touch the same huge page would each zero one. */
    size_t piece = size < 8 * HUGE_PAGE ? HUGE_PAGE / 2 : HUGE_PAGE;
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

typedef struct hashing {
    const char *bytes;
    size_t size;
    _Atomic uint64_t sum;
} hashing;

static void hash_piece(void *context, size_t index)
{
    hashing *self = context;
    size_t offset = index * HASHED_PIECE;
    self->sum += ul_hash(self->bytes + offset, ul_min(self->size - offset, HASHED_PIECE), index);
}

uint64_t ul_hash_in_bulk(const void *data, size_t size)
{
    hashing self = {data, size, 0};
    ul_for_each_in_bulk(ul_divide_up(size, HASHED_PIECE), size, hash_piece, &self);
    return self.sum;
}
