#include "layer/support/bulk.h"

#include "layer/support/hash.h"
#include "layer/support/numbers.h"
#include "layer/support/worker.h"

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

typedef struct copying {
    char *to;
    const char *from;
    size_t size, piece;
} copying;

static void copy_piece(void *context, size_t index)
{
    const copying *self = context;
    size_t offset = index * self->piece;
    memcpy(self->to + offset, self->from + offset, ul_min(self->size - offset, self->piece));
}

void ul_copy_in_bulk(void *to, const void *from, size_t size)
{
    if (size < WORTH_THREADS) {
        memcpy(to, from, size);
        return;
    }
    /* Two threads that first touch the same huge page would each zero one. */
    copying self = {to, from, size, size < 8 * HUGE_PAGE ? HUGE_PAGE / 2 : HUGE_PAGE};
    ul_for_each_in_bulk(ul_divide_up(size, self.piece), size, copy_piece, &self);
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
