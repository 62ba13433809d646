#include "map/cache/tile_cache.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/clock.h"
#include "map/decode/decode.h"
#include "map/support/fail.h"
#include "map/support/jitter.h"

enum {
    MAX_INDEXED = 8192,
    LEAST_COST = 16 << 10, /* A resource of its own is never free. */
    MAX_DOUBLINGS = 6
};

/* ---- The index ---- */

static int compare(const void *left, const void *right)
{
    const ul_tile *a = left, *b = right;
    if (a->source != b->source)
        return (uintptr_t)a->source < (uintptr_t)b->source ? -1 : 1;
    return memcmp(&a->id, &b->id, sizeof a->id);
}

static ul_tile *find(ul_tile_cache *cache, ul_source *source, ul_tile_id id)
{
    ul_tile *const *found = tfind(&(ul_tile){.source = source, .id = id}, &cache->index, compare);
    return found ? *found : NULL;
}

static ul_tile *add(ul_tile_cache *cache, ul_source *source, ul_tile_id id)
{
    ul_tile *tile = malloc(sizeof *tile);
    if (!tile)
        return NULL;
    *tile = (ul_tile){.source = source, .id = id};
    if (!tsearch(tile, &cache->index, compare)) {
        free(tile);
        return NULL;
    }
    TAILQ_INSERT_TAIL(&cache->by_use, tile, by_use);
    cache->count++;
    return tile;
}

static uint64_t host_bytes(const ul_tile *tile)
{
    return tile->decoded.content ? tile->decoded.content->bytes.size : 0;
}

static void drop_from_host(ul_tile_cache *cache, ul_tile *tile)
{
    cache->host_bytes -= host_bytes(tile);
    ul_content_release(tile->decoded.content);
    tile->decoded.content = NULL;
}

static void count_content(ul_tile_cache *cache, ul_tile *tile)
{
    cache->host_bytes += host_bytes(tile);
    tile->cost = tile->decoded.content ? MAX(host_bytes(tile), LEAST_COST) : 0;
}

static void drop_from_pool(ul_tile_cache *cache, ul_tile *tile)
{
    if (!ul_gpu_tile_exists(&tile->gpu))
        return;
    TAILQ_REMOVE(&cache->pool, tile, in_pool);
    ul_gpu_tile_release(&tile->gpu, cache->engine);
    cache->gpu_bytes -= tile->cost;
    if (!tile->decoded.content) {
        ul_decoded_clear(&tile->decoded);
        tile->state = UL_TILE_WAITING;
        tile->cost = 0;
    }
}

static void cancel(ul_tile_cache *cache, ul_tile *tile)
{
    if (tile->job)
        ul_loader_cancel(cache->loader, tile->job);
    tile->job = NULL;
}

static void discard(ul_tile_cache *cache, ul_tile *tile)
{
    cancel(cache, tile);
    drop_from_pool(cache, tile);
    drop_from_host(cache, tile);
    ul_decoded_clear(&tile->decoded);
    tdelete(tile, &cache->index, compare);
    TAILQ_REMOVE(&cache->by_use, tile, by_use);
    cache->count--;
    free(tile->why);
    free(tile);
}

void ul_tile_cache_forget(ul_tile_cache *cache, const ul_source *source)
{
    for (ul_tile *tile = TAILQ_FIRST(&cache->by_use), *next = NULL; tile; tile = next) {
        next = TAILQ_NEXT(tile, by_use);
        if (!source || tile->source == source)
            discard(cache, tile);
    }
}

static void trim(ul_tile_cache *cache)
{
    for (ul_tile *tile = TAILQ_FIRST(&cache->by_use), *next = NULL;
         tile && tile->round != cache->round &&
         (cache->count > MAX_INDEXED || cache->host_bytes > cache->host_budget);
         tile = next) {
        next = TAILQ_NEXT(tile, by_use);
        if (cache->count > MAX_INDEXED || tile->decoded.content)
            discard(cache, tile);
    }
}

/* ---- Loading ---- */

static void note_failure(ul_tile_cache *cache, ul_tile *tile, const ul_job *job)
{
    const uint64_t delay = (uint64_t)cache->retry_delay_ms << MIN(tile->failures, MAX_DOUBLINGS);
    const uint64_t now = ul_now_ms();
    tile->not_before_ms = MAX(now + (delay / 2), job->request.retry_at_ms) + ul_jitter(delay / 2);
    tile->failures++;
    tile->state = UL_TILE_FAILED;
    tile->failure = job->error.status;
    free(tile->why);
    tile->why = strdup(job->error.message);
}

static void note_arrival(const ul_tile *tile)
{
    tile->source->has_given_a_tile |= tile->state == UL_TILE_READY;
    const ul_tile_form *form = &tile->decoded.form;
    for (uint32_t i = 0; i < form->batch_count; i++) {
        if (form->batches[i].shapes[UL_FILLS].count > 0)
            tile->source->filled_roles |= 1U << form->batches[i].role;
    }
}

bool ul_tile_cache_collect(ul_tile_cache *cache)
{
    bool any = false;
    for (ul_job *job; (job = ul_loader_collect(cache->loader)); ul_job_free(job)) {
        ul_tile *tile = find(cache, job->source, job->id);
        if (!tile || tile->job != job)
            continue;
        any = true;
        tile->job = NULL;
        if (job->outcome == UL_FAILED) {
            note_failure(cache, tile, job);
            continue;
        }
        tile->state = job->outcome == UL_LOADED ? UL_TILE_READY : UL_TILE_ABSENT;
        tile->failures = 0;
        tile->refetching = false;
        tile->decoded = job->decoded;
        job->decoded = (ul_decoded){0};
        count_content(cache, tile);
        note_arrival(tile);
    }
    if (any)
        trim(cache);
    return any;
}

/* A file's failure would only repeat, so only servers are asked again. */
static void load_if_needed(ul_tile_cache *cache, ul_tile *tile)
{
    const bool retry = tile->state == UL_TILE_FAILED && ul_source_is_remote(tile->source);
    if (tile->job || (tile->state != UL_TILE_WAITING && !retry))
        return;
    tile->job = ul_loader_submit(cache->loader, tile->source, tile->id, tile->not_before_ms, retry);
    if (tile->job) {
        cache->loads++;
    } else {
        tile->state = UL_TILE_FAILED;
        tile->failure = UNLOST_ERROR_OUT_OF_MEMORY;
    }
}

/* ---- Rounds ---- */

void ul_tile_cache_begin(ul_tile_cache *cache)
{
    cache->round++;
    cache->marked_cost = 0;
}

/* Its place in the pool has been given up already, if it is too large for the device. */
static void fit_to_device(ul_tile_cache *cache, ul_tile *tile)
{
    const ul_tile_form *form = &tile->decoded.form;
    for (bool halved = true; halved && MAX(form->width, form->height) > cache->max_side;) {
        cache->host_bytes -= host_bytes(tile);
        halved = ul_halve_raster(&tile->decoded);
        count_content(cache, tile);
    }
}

static void mark(ul_tile_cache *cache, ul_tile *tile)
{
    if (tile->round == cache->round)
        return;
    tile->round = cache->round;
    fit_to_device(cache, tile);
    cache->marked_cost += tile->cost;
    TAILQ_REMOVE(&cache->by_use, tile, by_use);
    TAILQ_INSERT_TAIL(&cache->by_use, tile, by_use);
    if (ul_gpu_tile_exists(&tile->gpu)) {
        TAILQ_REMOVE(&cache->pool, tile, in_pool);
        TAILQ_INSERT_TAIL(&cache->pool, tile, in_pool);
    }
}

ul_tile *ul_tile_cache_want(ul_tile_cache *cache, ul_source *source, ul_tile_id id)
{
    ul_tile *tile = find(cache, source, id);
    if (tile || (tile = add(cache, source, id)))
        mark(cache, tile);
    return tile;
}

ul_tile *ul_tile_cache_borrow(ul_tile_cache *cache, ul_source *source, ul_tile_id id)
{
    ul_tile *tile = find(cache, source, id);
    if (!tile || tile->state != UL_TILE_READY ||
        (tile->round != cache->round && cache->marked_cost + tile->cost > cache->gpu_capacity))
        return NULL;
    mark(cache, tile);
    return tile;
}

unlost_status ul_tile_cache_upload(ul_tile_cache *cache, ul_tile *tile, unlost_error *error)
{
    if (ul_gpu_tile_exists(&tile->gpu) || !tile->decoded.content)
        return UNLOST_OK;
    while (cache->gpu_bytes + tile->cost > cache->gpu_capacity) {
        ul_tile *oldest = TAILQ_FIRST(&cache->pool);
        if (!oldest || oldest->round == cache->round)
            return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                               "it does not fit the GPU pool of %llu KiB",
                               (unsigned long long)(cache->gpu_capacity >> 10));
        drop_from_pool(cache, oldest);
    }
    const unlost_status status = ul_gpu_tile_create(&tile->gpu, cache->engine, cache->layout,
                                                    &tile->decoded, cache->transient, error);
    if (status != UNLOST_OK)
        return status;
    TAILQ_INSERT_TAIL(&cache->pool, tile, in_pool);
    cache->gpu_bytes += tile->cost;
    if (cache->transient)
        drop_from_host(cache, tile);
    return UNLOST_OK;
}

void ul_tile_cache_end(ul_tile_cache *cache)
{
    /* Only the last round can have left jobs, and the list is in the order of marking. */
    ul_tile *first = NULL;
    for (ul_tile *tile = TAILQ_LAST(&cache->by_use, ul_tiles);
         tile && tile->round >= cache->last_ended_round; tile = TAILQ_PREV(tile, ul_tiles, by_use))
        first = tile;
    for (ul_tile *tile = first, *next = NULL; tile; tile = next) {
        next = TAILQ_NEXT(tile, by_use);
        if (tile->round == cache->round)
            load_if_needed(cache, tile);
        else if ((tile->state == UL_TILE_WAITING && !tile->refetching) ||
                 (cache->transient && tile->decoded.content))
            discard(cache, tile);
        else
            cancel(cache, tile);
    }
    cache->last_ended_round = cache->round;
    trim(cache);
}

/* ---- A new device ---- */

/* WebGPU does not tell the size of memory, so the limits stand for the class of the device. What
 * the pool holds stays on the host too, unless it is transient. */
static void size_pool(ul_tile_cache *cache, const unlost_capabilities *capabilities)
{
    const uint64_t side = cache->max_side = capabilities->limits.maxTextureDimension2D;
    const uint64_t four_largest_textures = 4 * side * side * 4;
    const uint64_t by_device = MIN(four_largest_textures, capabilities->limits.maxBufferSize);
    cache->gpu_capacity = MIN(cache->gpu_budget, by_device);
    if (!cache->transient)
        cache->gpu_capacity = MIN(cache->gpu_capacity, cache->host_budget);
}

static void fit_pool(ul_tile_cache *cache, const unlost_capabilities *capabilities)
{
    size_pool(cache, capabilities);
    for (ul_tile *tile = TAILQ_FIRST(&cache->pool), *next = NULL; tile; tile = next) {
        next = TAILQ_NEXT(tile, in_pool);
        if (cache->transient) {
            tile->refetching = true;
            tile->not_before_ms = ul_now_ms() + ul_jitter(cache->refetch_jitter_ms);
        }
        if (cache->transient || cache->gpu_bytes > cache->gpu_capacity ||
            MAX(tile->decoded.form.width, tile->decoded.form.height) > cache->max_side)
            drop_from_pool(cache, tile);
    }
}

static void shrink(WGPUDevice device, const unlost_capabilities *offered, void *userdata)
{
    (void)device;
    fit_pool(userdata, offered);
}

static unlost_status rebuild(const unlost_rebuild *rebuild, void *userdata)
{
    fit_pool(userdata, rebuild->capabilities);
    return UNLOST_OK;
}

unlost_status ul_tile_cache_open(ul_tile_cache *cache, unlost_engine *engine,
                                 WGPUBindGroupLayout layout, const unlost_map_desc *desc,
                                 unlost_error *error)
{
    *cache = (ul_tile_cache){.engine = engine,
                             .layout = layout,
                             .host_budget = desc->host_bytes,
                             .gpu_budget = desc->gpu_bytes,
                             .retry_delay_ms = desc->retry_delay_ms,
                             .refetch_jitter_ms = desc->refetch_jitter_ms,
                             .transient = desc->no_host_bytes};
    TAILQ_INIT(&cache->by_use);
    TAILQ_INIT(&cache->pool);
    const unlost_capabilities capabilities = unlost_get_capabilities(unlost_engine_device(engine));
    size_pool(cache, &capabilities);
    if (!(cache->loader = ul_loader_create(desc, error)))
        return UNLOST_ERROR_OUT_OF_MEMORY;
    cache->rebuilder = unlost_kind_add_rebuilder(
        engine, UNLOST_KIND_MAP, &(unlost_rebuilder_desc){"map tile cache", rebuild, shrink, cache},
        error);
    return cache->rebuilder.id ? UNLOST_OK : UNLOST_ERROR_OUT_OF_MEMORY;
}

void ul_tile_cache_close(ul_tile_cache *cache)
{
    if (!cache->loader)
        return;
    unlost_disable_recovery(cache->engine, cache->rebuilder);
    ul_tile_cache_forget(cache, NULL);
    ul_loader_destroy(cache->loader);
}
