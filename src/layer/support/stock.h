/* Small blocks for records that outlast a loss. Allocated one by one, they would lie between the
 * backend's objects, whose successors would then be scattered over the holes; frames of 10,000
 * draws ran half as long again for it. So they are allocated in runs, ahead of need. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

enum {
    UL_STOCK_GRAIN = 32,
    UL_STOCK_SIZES = 40
};

typedef struct ul_stock {
    pthread_mutex_t lock;
    const atomic_uint *population;
    struct ul_spare *shelves[UL_STOCK_SIZES];
} ul_stock;

/* Runs grow with `*population`, the number of records alive. */
void ul_stock_open(ul_stock *stock, const atomic_uint *population);
void ul_stock_close(ul_stock *stock);

/* As malloc, and given back with free. Any thread may call it, and `stock` may be NULL. */
void *ul_stock_take(ul_stock *stock, size_t size);
/* The same, zeroed. */
void *ul_stock_take_zeroed(ul_stock *stock, size_t size);
