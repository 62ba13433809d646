#include "layer/support/stock.h"

#include "layer/support/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGEST = UL_STOCK_GRAIN * (UL_STOCK_SIZES - 1),
    LONGEST_RUN = 128,
    RECORDS_PER_SPARE = 32 /* So a small program has next to none. */
};

typedef struct ul_spare {
    struct ul_spare *next;
} ul_spare;

void ul_stock_open(ul_stock *stock, const atomic_uint *population)
{
    stock->population = population;
    pthread_mutex_init(&stock->lock, NULL);
}

void ul_stock_close(ul_stock *stock)
{
    for (size_t i = 0; i < UL_STOCK_SIZES; i++) {
        for (ul_spare *next, *spare = stock->shelves[i]; spare; spare = next) {
            next = spare->next;
            free(spare);
        }
    }
    pthread_mutex_destroy(&stock->lock);
}

static void refill(ul_spare **end, size_t size, size_t run)
{
    for (; run > 0; run--) {
        *end = malloc(size);
        if (!*end)
            return;
        end = &(*end)->next;
    }
    *end = NULL;
}

void *ul_stock_take(ul_stock *stock, size_t size)
{
    if (!stock || size > LARGEST)
        return malloc(size);
    size_t grains = ul_max(ul_divide_up(size, UL_STOCK_GRAIN), 1);
    ul_spare **shelf = &stock->shelves[grains];
    pthread_mutex_lock(&stock->lock);
    if (!*shelf)
        refill(shelf, grains * UL_STOCK_GRAIN,
               ul_min(*stock->population / RECORDS_PER_SPARE + 1, LONGEST_RUN));
    ul_spare *block = *shelf;
    if (block)
        *shelf = block->next;
    pthread_mutex_unlock(&stock->lock);
    return block;
}

void *ul_stock_take_zeroed(ul_stock *stock, size_t size)
{
    if (size > LARGEST)
        return calloc(1, size);
    /* glibc's calloc skips the thread's cache, and the compiler would turn this back into one. */
    void *volatile block = ul_stock_take(stock, size);
    return block ? memset(block, 0, size) : NULL;
}
