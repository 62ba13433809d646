/* unlost map: tile sources as layers, in a window or into a file. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unlost/map.h>

#include "cli/viewer/viewer.h"
#include "common/clock.h"

enum {
    MAX_SOURCES = 256,
    BUSY_INTERVAL_MS = 100,
    IDLE_INTERVAL_MS = 500,
    COMPLAINT_INTERVAL_MS = 30000
};

typedef struct choices {
    const char *center, *zoom, *max_zoom, *tile_size, *attribution, *no_host_bytes;
} choices;

typedef struct session {
    ul_viewer *viewer;
    unlost_map *map;
    char credits[2048];
    unlost_error trouble; /* As the window shows it. */
    uint64_t quiet_until_ms;
} session;

/* Reads a number that `end` follows, and moves `text` past both. */
static bool read_number(const char **text, char end, double *number)
{
    char *after = NULL;
    *number = strtod(*text, &after);
    const bool fine = after != *text && *after == end && isfinite(*number);
    *text = after + 1;
    return fine;
}

static double read_zoom(const char *option, const char *text, double least)
{
    const char *at = text;
    double zoom = 0;
    if (!read_number(&at, '\0', &zoom) || zoom < least || zoom > 24)
        UL_FAIL(UL_EXIT_USAGE, "--%s takes a number from %g to 24, not '%s'", option, least, text);
    return zoom;
}

static uint32_t read_tile_size(const char *text)
{
    const char *at = text;
    double size = 0;
    if (!read_number(&at, '\0', &size) || size < 16 || size > 4096 || size != ldexp(1, ilogb(size)))
        UL_FAIL(UL_EXIT_USAGE, "--tile-size takes a power of two from 16 to 4096, not '%s'", text);
    return (uint32_t)size;
}

static void read_center(const char *text, unlost_map_view *view)
{
    const char *at = text;
    if (!read_number(&at, ',', &view->longitude) || !read_number(&at, '\0', &view->latitude))
        UL_FAIL(UL_EXIT_USAGE, "--center takes LON,LAT in degrees, such as 2.35,48.86, not '%s'",
                text);
    if (fabs(view->longitude) > 180)
        UL_FAIL(UL_EXIT_USAGE, "--center: the longitude %.10g is not between -180 and 180",
                view->longitude);
    if (fabs(view->latitude) > 90)
        UL_FAIL(UL_EXIT_USAGE,
                "--center: the latitude %.10g is not between -90 and 90; the longitude comes first",
                view->latitude);
}

static void add_credit(char *note, size_t size, const char *credit)
{
    const size_t used = strlen(note);
    if (!strstr(note, credit))
        (void)snprintf(note + used, size - used, "%s%s", used ? " | " : "", credit);
}

/* Returns the bottom layer, or NULL. */
static unlost_map_layer *add_graticule(unlost_map *map, unlost_error *error)
{
    const unlost_map_layer_desc minor = {
        .vector_layer = "minor", .color = {0.68, 0.73, 0.79, 1}, .line_width = 1};
    const unlost_map_layer_desc major = {.vector_layer = "major", .color = {0.36, 0.47, 0.6, 1}};
    unlost_map_layer *bottom = unlost_map_add_layer(map, &minor, error);
    return bottom && unlost_map_add_layer(map, &major, error) ? bottom : NULL;
}

/* `common` has all but the source. */
static unlost_map_layer *add_sources(session *self, unlost_map_layer_desc common,
                                     const char *attribution, unlost_error *error)
{
    unlost_map_layer *bottom = NULL;
    for (char **source = ul_viewer_operands(self->viewer); *source; source++) {
        common.source = *source;
        unlost_map_layer *layer = unlost_map_add_layer(self->map, &common, error);
        if (!layer)
            return NULL;
        add_credit(self->credits, sizeof self->credits, unlost_map_layer_attribution(layer));
        bottom = bottom ? bottom : layer;
    }
    add_credit(self->credits, sizeof self->credits, attribution ? attribution : "");
    ul_viewer_set_note(self->viewer, self->credits);
    return bottom ? bottom : add_graticule(self->map, error);
}

static int complain(const char *prefix, const unlost_error *error)
{
    ul_notice("%s%s", prefix, error->message);
    return error->status == UNLOST_ERROR_INVALID_ARGUMENT ? UL_EXIT_USAGE : EXIT_FAILURE;
}

/* In a window a failed tile is retried, and its parent hides the gap; so say what went wrong. */
static void show_trouble(session *self)
{
    unlost_error now = {0};
    if (unlost_map_check(self->map, &now) != UNLOST_OK && ul_now_ms() >= self->quiet_until_ms) {
        complain("", &now);
        self->quiet_until_ms = ul_now_ms() + COMPLAINT_INTERVAL_MS;
    }
    if (strcmp(now.message, self->trouble.message) == 0)
        return;
    self->trouble = now;
    char note[sizeof now.message + sizeof self->credits];
    (void)snprintf(note, sizeof note, "%s%s%s", now.message,
                   *now.message && *self->credits ? "\n" : "", self->credits);
    ul_viewer_set_note(self->viewer, note);
}

static uint32_t watch_tiles(void *userdata)
{
    session *self = userdata;
    show_trouble(self);
    const unlost_map_stats stats = unlost_map_get_stats(self->map);
    const double done = stats.tiles_drawn - stats.stand_ins;
    ul_viewer_set_progress(self->viewer, stats.tiles_waiting ? "Loading tiles" : NULL,
                           done / fmax(done + stats.tiles_waiting, 1));
    return stats.tiles_waiting ? BUSY_INTERVAL_MS : IDLE_INTERVAL_MS;
}

static int show(ul_viewer *viewer, const choices *chosen)
{
    unlost_map_view view = {0};
    if (chosen->center)
        read_center(chosen->center, &view);
    if (chosen->zoom)
        view.zoom = read_zoom("zoom", chosen->zoom, 0);
    const double max_zoom = chosen->max_zoom ? read_zoom("max-zoom", chosen->max_zoom, 1) : 0;
    if (max_zoom != floor(max_zoom))
        UL_FAIL(UL_EXIT_USAGE, "--max-zoom takes a whole number, not '%s'", chosen->max_zoom);
    const unlost_map_layer_desc common = {
        .max_zoom = (uint32_t)max_zoom,
        .tile_size = chosen->tile_size ? read_tile_size(chosen->tile_size) : 0};

    unlost_surface *surface = ul_viewer_open(viewer);
    const unlost_surface_info info = unlost_surface_get_info(surface);
    unlost_enable_map_recovery(info.engine, NULL);
    unlost_error error;
    unlost_map *map = unlost_map_create(
        surface, &(unlost_map_desc){.no_host_bytes = chosen->no_host_bytes != NULL}, &error);
    session self = {.viewer = viewer, .map = map};
    const unlost_map_layer *bottom =
        map ? add_sources(&self, common, chosen->attribution, &error) : NULL;
    if (!bottom) {
        unlost_map_destroy(map);
        return complain("", &error);
    }
    const unlost_map_view overview = unlost_map_layer_overview(bottom);
    if (!chosen->center)
        view = (unlost_map_view){overview.longitude, overview.latitude, view.zoom};
    if (!chosen->zoom)
        view.zoom = overview.zoom;
    unlost_map_set_view(map, view, NULL);

    if (info.window)
        unlost_engine_add_timer(info.engine, IDLE_INTERVAL_MS, watch_tiles, &self, NULL);
    int status = ul_viewer_run(viewer);
    /* A window has shown its troubles as they came, so it fails only if it ends with nothing. */
    const bool judged = !info.window || unlost_map_get_stats(map).tiles_drawn == 0;
    if (judged && unlost_map_check(map, &error) != UNLOST_OK)
        status = complain("the picture is incomplete: ", &error);
    unlost_map_destroy(map);
    return status;
}

int main(int argc, char **argv)
{
    choices chosen = {0};
    const ul_viewer_option options[] = {
        {"center", "LON,LAT", "look here (default: at the middle of the first source)",
         &chosen.center},
        {"zoom", "Z", "from 0 to 24 (default: show all of the first source)", &chosen.zoom},
        {"max-zoom", "Z", "ask for no deeper tiles (default: 19 for a URL)", &chosen.max_zoom},
        {"tile-size", "PIXELS", "draw each tile this wide (default: 256); from 512, {r} is @2x",
         &chosen.tile_size},
        {"attribution", "TEXT", "show this credit too", &chosen.attribution},
        {"no-host-bytes", NULL, "keep no decoded tiles, and refetch after a loss",
         &chosen.no_host_bytes},
    };
    ul_viewer *viewer = ul_viewer_create(
        &(ul_viewer_desc){
            .name = "map",
            .operands = "[SOURCE]...",
            .summary =
                "Shows a tile map. Each SOURCE is a layer above the one before: an MBTiles file, "
                "a\n"
                "folder of tiles, the file or URL of a PMTiles archive or a TileJSON, or a URL\n"
                "or path with {z}, {x} and {y}. With none, it shows a graticule.",
            .controls = "  drag, arrows  pan\n  wheel, + -    zoom\n",
            .options = options,
            .option_count = sizeof options / sizeof *options,
            .max_operands = MAX_SOURCES,
            .on_demand = true,
            .clear = {0.85, 0.87, 0.89, 1}},
        argc, argv);
    const int status = show(viewer, &chosen);
    ul_viewer_destroy(viewer);
    return status;
}
