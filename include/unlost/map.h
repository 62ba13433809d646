/* A Web Mercator tile map, as a context of the kind UNLOST_KIND_MAP. Zero means the default
 * throughout, a NULL descriptor is all zeros, and descriptors are copied.
 *
 * Tiles are read, fetched and decoded on the map's own threads. No function here waits for a tile
 * or for a lost device; unlost_engine_settle waits until every tile in view has had an answer. */
#ifndef UNLOST_MAP_H
#define UNLOST_MAP_H

#include <unlost/engine.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct unlost_map unlost_map;
typedef struct unlost_map_layer unlost_map_layer;

/* ---- The map ---- */

typedef struct unlost_map_desc {
    int order;     /* Among the surface's contexts. */
    bool no_input; /* Leave the pointer, the wheel, the arrows, + and - to others. */

    uint64_t host_bytes; /* For decoded tiles: 256 MiB. */
    uint64_t gpu_bytes;  /* For the pool: 128 MiB, or less as the device's limits suggest. */
    /* Free each tile's decoded bytes once it is on the GPU. A loss then means a refetch. */
    bool no_host_bytes;

    uint32_t connections;    /* Requests under way for each source: 6. */
    uint32_t timeout_ms;     /* For each request: 15,000. */
    uint32_t retry_delay_ms; /* After a failure: 1,000, jittered, doubling up to 64 times that. */
    uint32_t refetch_jitter_ms; /* After a loss, requests are spread over this long: 2,000. */
    const char *user_agent;     /* "unlost/VERSION" */

    const char *cache_folder; /* $XDG_CACHE_HOME/unlost, or ~/.cache/unlost. */
    uint64_t disk_bytes;      /* 512 MiB. */
    bool no_disk_cache;
} unlost_map_desc;

/**
 * Makes a map with no layers, which fills `surface`, and registers it.
 *
 * Ownership: the caller destroys the result, before the engine.
 * Threads: the engine's, outside its callbacks.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OUT_OF_MEMORY, and those of
 *   unlost_context_register; the result is then NULL.
 */
UNLOST_EXPORT unlost_map *unlost_map_create(unlost_surface *surface, const unlost_map_desc *desc,
                                            unlost_error *error);

/**
 * Destroys a map with its layers, and abandons its requests. Accepts NULL.
 *
 * Ownership: frees `map`.
 * Threads: the engine's, outside its callbacks. Waits for the map's threads.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_map_destroy(unlost_map *map);

/**
 * Returns the map's context, to unregister or register it.
 *
 * Ownership: the result is borrowed from `map`.
 * Threads: the engine's.
 * Errors: none.
 */
UNLOST_EXPORT unlost_context *unlost_map_context(const unlost_map *map);

typedef struct unlost_map_stats {
    /* Of the last frame: */
    uint32_t tiles_drawn; /* Stand-ins included. */
    uint32_t stand_ins;
    uint32_t tiles_waiting; /* Places whose tile has had no answer yet. */
    uint32_t tiles_failed;
    uint32_t levels_dropped; /* How much coarser it was drawn, to fit the pool. */

    uint64_t indexed_tiles;
    uint64_t host_bytes, gpu_bytes, gpu_capacity;

    uint64_t loads;    /* Tiles asked of a file, the disk cache or a server, ever. */
    uint64_t requests; /* Sent to a server, one for each redirect too. */
} unlost_map_stats;

/**
 * Returns the map's counters. The device's, with its losses, are in unlost_get_counters.
 *
 * Ownership: borrows `map`.
 * Threads: the engine's.
 * Errors: none.
 */
UNLOST_EXPORT unlost_map_stats unlost_map_get_stats(const unlost_map *map);

/**
 * Says whether the last frame lacked something because of a failure. An absent tile is none,
 * unless no tile has ever come from that URL, or from that file while the whole map is blank.
 *
 * Ownership: borrows its arguments.
 * Threads: the engine's.
 * Errors: that of a tile in view, with its source and number: UNLOST_ERROR_IO,
 *   UNLOST_ERROR_BAD_DATA, UNLOST_ERROR_UNSUPPORTED, UNLOST_ERROR_OVER_LIMIT,
 *   UNLOST_ERROR_OUT_OF_MEMORY. UNLOST_ERROR_IO for a source that has given no tile, and
 *   UNLOST_ERROR_OVER_LIMIT for a layer with too many tiles in view to be drawn.
 */
UNLOST_EXPORT unlost_status unlost_map_check(const unlost_map *map, unlost_error *error);

/* ---- The camera ---- */

typedef struct unlost_map_view {
    double longitude, latitude; /* Of the centre, in degrees. */
    double zoom;                /* From 0 to 24. The world is 256 * 2^zoom pixels wide. */
} unlost_map_view;

/**
 * Set and get the view. Latitudes past 85.05 degrees, where the projection ends, are moved to it.
 *
 * Ownership: borrow their arguments.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT for a value out of its range, which changes nothing.
 */
UNLOST_EXPORT unlost_status unlost_map_set_view(unlost_map *map, unlost_map_view view,
                                                unlost_error *error);
UNLOST_EXPORT unlost_map_view unlost_map_get_view(const unlost_map *map);

/**
 * Move the view right and down by so many pixels, or zoom in by `levels` around the pixel `x`, `y`.
 * The world repeats to the east and west.
 *
 * Ownership: borrow `map`.
 * Threads: the engine's, callbacks included.
 * Errors: none. They ignore values that are not finite.
 */
UNLOST_EXPORT void unlost_map_pan(unlost_map *map, double dx, double dy);
UNLOST_EXPORT void unlost_map_zoom(unlost_map *map, double levels, double x, double y);

/* ---- Layers ---- */

typedef struct unlost_map_layer_desc {
    /* An MBTiles file; a folder of tiles; the path or http(s) URL of a PMTiles archive or a
     * TileJSON; or a path or URL with {z}, {x}, {y} or {-y}, and perhaps {r}. NULL: the graticule,
     * whose vector layers are "minor" and "major". Layers of one source share its tiles. */
    const char *source;
    const char *attribution; /* The source's own, or else its name or its host. */
    uint32_t max_zoom;       /* The deepest tiles to ask for: the source's, or else 19. */
    /* The pixels that a tile is meant to cover: 256. A power of two. From 512, {r} is "@2x". */
    uint32_t tile_size;

    /* For vector tiles: */
    const char *vector_layer; /* The one to draw. NULL: all. */
    WGPUColor color;          /* All zeros: the default style, which docs/map.md describes. */
    float line_width;         /* In pixels: 1.5, or as the default style has it. */
    float point_radius;       /* In pixels: 3.5. */
} unlost_map_layer_desc;

/**
 * Adds a layer on top, visible and opaque. It opens a file now. For the URL of a TileJSON or an
 * archive, it waits for the description, up to `timeout_ms` a request; for a template it contacts
 * no server. If the default disk cache cannot be opened, the map says so on stderr and does
 * without.
 *
 * Ownership: the map's, unless the caller removes it sooner.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_IO, also for a `cache_folder` that cannot be used; UNLOST_ERROR_BAD_DATA for
 *   a source that is damaged, empty or of no known format; UNLOST_ERROR_UNSUPPORTED for a version
 * or a kind of tile that is not read; UNLOST_ERROR_INVALID_ARGUMENT for a bad template or field;
 *   UNLOST_ERROR_OVER_LIMIT, as past 256 layers; UNLOST_ERROR_OUT_OF_MEMORY. The result is then
 * NULL.
 */
UNLOST_EXPORT unlost_map_layer *
unlost_map_add_layer(unlost_map *map, const unlost_map_layer_desc *desc, unlost_error *error);

/**
 * Removes a layer. A source's last layer takes its tiles with it. Accepts NULL.
 *
 * Ownership: frees `layer`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_map_remove_layer(unlost_map_layer *layer);

/**
 * Set a layer's opacity, from 0 to 1; whether it is drawn and its tiles are loaded; and its place
 * in the order, where 0 is the bottom.
 *
 * Ownership: borrow `layer`.
 * Threads: the engine's, callbacks included.
 * Errors: none. Values are moved into their range.
 */
UNLOST_EXPORT void unlost_map_layer_set_opacity(unlost_map_layer *layer, float opacity);
UNLOST_EXPORT void unlost_map_layer_set_visible(unlost_map_layer *layer, bool visible);
UNLOST_EXPORT void unlost_map_layer_set_position(unlost_map_layer *layer, size_t position);

/**
 * Returns the credit that should be shown with a layer, as plain text; "" if there is none.
 *
 * Ownership: the result is borrowed from `layer`.
 * Threads: the engine's.
 * Errors: none.
 */
UNLOST_EXPORT const char *unlost_map_layer_attribution(const unlost_map_layer *layer);

/**
 * Returns the view that shows a layer's tiles: all of them, or those at its centre if the whole
 * would take too many. For a URL template it is the world.
 *
 * Ownership: borrows `layer`.
 * Threads: the engine's.
 * Errors: none.
 */
UNLOST_EXPORT unlost_map_view unlost_map_layer_overview(const unlost_map_layer *layer);

#ifdef __cplusplus
}
#endif

#endif
