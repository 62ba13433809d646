/* unlost map: tile sources as layers, in a window or into a file. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unlost/map.h>

#include "cli/viewer/viewer.h"

enum {
    MAX_SOURCES = 256
};

typedef struct choices {
    const char *center, *zoom, *max_zoom, *attribution, *no_host_bytes;
} choices;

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

static unlost_map_layer *add_sources(unlost_map *map, ul_viewer *viewer, uint32_t max_zoom,
                                     const char *attribution, unlost_error *error)
{
    char note[2048] = "";
    unlost_map_layer *bottom = NULL;
    for (char **source = ul_viewer_operands(viewer); *source; source++) {
        unlost_map_layer *layer = unlost_map_add_layer(
            map, &(unlost_map_layer_desc){.source = *source, .max_zoom = max_zoom}, error);
        if (!layer)
            return NULL;
        add_credit(note, sizeof note, unlost_map_layer_attribution(layer));
        bottom = bottom ? bottom : layer;
    }
    add_credit(note, sizeof note, attribution ? attribution : "");
    ul_viewer_set_note(viewer, note);
    return bottom ? bottom : add_graticule(map, error);
}

static int complain(const char *prefix, const unlost_error *error)
{
    ul_notice("%s%s", prefix, error->message);
    return error->status == UNLOST_ERROR_INVALID_ARGUMENT ? UL_EXIT_USAGE : EXIT_FAILURE;
}

/* In a window a failed tile is retried, and its parent hides the gap; so say what went wrong. */
static uint32_t watch_tiles(void *userdata)
{
    unlost_error error;
    if (unlost_map_check(userdata, &error) == UNLOST_OK)
        return 500;
    complain("", &error);
    return 30000;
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

    unlost_surface *surface = ul_viewer_open(viewer);
    const unlost_surface_info info = unlost_surface_get_info(surface);
    unlost_enable_map_recovery(info.engine, NULL);
    unlost_error error;
    unlost_map *map = unlost_map_create(
        surface, &(unlost_map_desc){.no_host_bytes = chosen->no_host_bytes != NULL}, &error);
    const unlost_map_layer *bottom =
        map ? add_sources(map, viewer, (uint32_t)max_zoom, chosen->attribution, &error) : NULL;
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
        unlost_engine_add_timer(info.engine, 500, watch_tiles, map, NULL);
    int status = ul_viewer_run(viewer);
    if (!info.window && unlost_map_check(map, &error) != UNLOST_OK)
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
        {"attribution", "TEXT", "show this credit too", &chosen.attribution},
        {"no-host-bytes", NULL, "keep no decoded tiles, and refetch after a loss",
         &chosen.no_host_bytes},
    };
    ul_viewer *viewer = ul_viewer_create(
        &(ul_viewer_desc){
            .name = "map",
            .operands = "[SOURCE]...",
            .summary = "Shows a tile map. Each SOURCE is a layer above the one before: an MBTiles "
                       "file, or\na URL with {z}, {x} and {y}. With none, it shows a graticule.",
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
