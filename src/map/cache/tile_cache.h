/* The index of tiles, their decoded bytes on the host, and the pool of those on the GPU.
 *
 * It is used in rounds. What a round has marked stays; the rest goes, oldest first, as the budgets
 * demand, and its loading is cancelled. */
#pragma once

#include "map/cache/gpu_tile.h"
#include "map/load/loader.h"

typedef enum ul_tile_state {
    UL_TILE_WAITING,
    UL_TILE_READY, /* On the host, on the GPU, on both, or with nothing to draw. */
    UL_TILE_ABSENT,
    UL_TILE_FAILED
} ul_tile_state;

typedef struct ul_tile {
    ul_source *source;
    ul_tile_id id;
    TAILQ_ENTRY(ul_tile) by_use, in_pool;
    uint64_t round; /* The last that marked it. */

    ul_tile_state state;
    ul_decoded decoded;
    uint64_t cost; /* In the pool; 0 with nothing to draw. */
    ul_gpu_tile gpu;

    ul_job *job;
    uint64_t not_before_ms;
    uint32_t failures; /* In a row. */
    unlost_status failure;
    char *why;
    bool refetching; /* Its only copy went with a device. */
} ul_tile;

typedef struct ul_tile_cache {
    unlost_engine *engine;
    WGPUBindGroupLayout layout;
    ul_loader *loader;
    unlost_recovery_handle rebuilder;
    uint64_t host_budget, gpu_budget;
    uint32_t retry_delay_ms, refetch_jitter_ms;
    bool transient;

    void *index;
    TAILQ_HEAD(ul_tiles, ul_tile) by_use, pool; /* Oldest first. */
    uint64_t round, last_ended_round;
    uint64_t marked_cost; /* Of this round's tiles. */
    uint64_t count, host_bytes, gpu_bytes, loads;
    uint64_t gpu_capacity;
    uint32_t max_side;
} ul_tile_cache;

/* `cache` is zeroed and must not move. Close it also after a failure. */
unlost_status ul_tile_cache_open(ul_tile_cache *cache, unlost_engine *engine,
                                 WGPUBindGroupLayout layout, const unlost_map_desc *desc,
                                 unlost_error *error);
void ul_tile_cache_close(ul_tile_cache *cache);

/* Takes in the tiles that have arrived, and says whether there were any. */
bool ul_tile_cache_collect(ul_tile_cache *cache);
/* Drops a source's tiles; with NULL, all. */
void ul_tile_cache_forget(ul_tile_cache *cache, const ul_source *source);

/* A round that is begun anew, without its end, leaves no marks. */
void ul_tile_cache_begin(ul_tile_cache *cache);
/* Marks a tile, to be loaded if need be. NULL only with no memory. */
ul_tile *ul_tile_cache_want(ul_tile_cache *cache, ul_source *source, ul_tile_id id);
/* Marks and returns a tile only if it is ready, and fits the pool beside the marked ones. */
ul_tile *ul_tile_cache_borrow(ul_tile_cache *cache, ul_source *source, ul_tile_id id);
/* Puts a marked, ready tile in the pool, unless it has nothing to draw. `error` is not optional. */
unlost_status ul_tile_cache_upload(ul_tile_cache *cache, ul_tile *tile, unlost_error *error);
void ul_tile_cache_end(ul_tile_cache *cache);
