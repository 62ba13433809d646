#include "map/source/tilejson.h"

#include <jansson.h>
#include <sys/param.h>

#include "map/source/html.h"
#include "map/support/fail.h"

static unlost_bytes without_byte_order_mark(unlost_bytes json)
{
    const bool marked = json.size >= 3 && memcmp(json.data, "\xef\xbb\xbf", 3) == 0;
    return marked ? (unlost_bytes){json.data + 3, json.size - 3} : json;
}

bool ul_is_json(unlost_bytes bytes)
{
    bytes = without_byte_order_mark(bytes);
    size_t at = 0;
    while (at < bytes.size && bytes.data[at] && strchr(" \t\r\n", bytes.data[at]))
        at++;
    return at < bytes.size && bytes.data[at] == '{';
}

static json_t *parse(unlost_bytes json, unlost_error *error)
{
    json = without_byte_order_mark(json);
    json_error_t why;
    json_t *root = json_loadb((const char *)json.data, json.size,
                              JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &why);
    if (!root)
        unlost_fail(error, UNLOST_ERROR_BAD_DATA, "bad JSON at line %d: %s", why.line, why.text);
    return root;
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static size_t read_numbers(const json_t *array, double numbers[4])
{
    size_t count = 0;
    for (; count < 4 && json_is_number(json_array_get(array, count)); count++)
        numbers[count] = json_number_value(json_array_get(array, count));
    return count;
}

/* Metadata that came from MBTiles keeps its numbers as text. */
static void read_common_fields(const json_t *root, ul_tileset *tileset)
{
    double bounds[4], center[4] = {0};
    if (read_numbers(json_object_get(root, "bounds"), bounds) == 4)
        ul_tileset_set_bounds(tileset, bounds);
    if (read_numbers(json_object_get(root, "center"), center) >= 2)
        ul_tileset_set_center(tileset, center);
    ul_tileset_read_bounds(tileset, text_of(root, "bounds"));
    ul_tileset_read_center(tileset, text_of(root, "center"));

    const char *credit = text_of(root, "attribution");
    if (*credit || *(credit = text_of(root, "name")))
        ul_html_to_text(credit, tileset->attribution, sizeof tileset->attribution);
}

unlost_status ul_read_metadata(unlost_bytes json, ul_tileset *tileset, unlost_error *error)
{
    json_t *root = parse(json, error);
    if (!root)
        return UNLOST_ERROR_BAD_DATA;
    read_common_fields(root, tileset);
    json_decref(root);
    return UNLOST_OK;
}

static void read_zoom(const json_t *root, const char *key, uint32_t *zoom)
{
    const json_t *value = json_object_get(root, key);
    if (!json_is_number(value) && !json_is_string(value))
        return;
    const double number = json_is_number(value) ? json_number_value(value)
                                                : (double)strtol(text_of(root, key), NULL, 10);
    *zoom = (uint32_t)fmin(fmax(number, 0), UL_MAX_ZOOM);
}

static unlost_status read_tilejson(const json_t *root, ul_tileset *tileset, ul_template *pattern,
                                   unlost_error *error)
{
    const char *tiles = json_string_value(json_array_get(json_object_get(root, "tiles"), 0));
    if (!tiles && json_object_get(root, "sources"))
        return unlost_fail(error, UNLOST_ERROR_UNSUPPORTED,
                           "it is a style, not a TileJSON; give the URL of one of its sources");
    if (!tiles)
        return unlost_fail(error, UNLOST_ERROR_BAD_DATA,
                           "it is JSON, but has no \"tiles\", as a TileJSON does");
    const char *scheme = text_of(root, "scheme");
    pattern->rows_from_south = strcasecmp(scheme, "tms") == 0;
    if (*scheme && !pattern->rows_from_south && strcasecmp(scheme, "xyz") != 0)
        return unlost_fail(error, UNLOST_ERROR_UNSUPPORTED, "its scheme is neither xyz nor tms");
    /* OGC services and MapTiler's tools name a projection, which TileJSON itself takes as given. */
    const char *crs = text_of(root, "crs");
    if (*crs && !strstr(crs, "3857") && !strstr(crs, "900913"))
        return unlost_fail(error, UNLOST_ERROR_UNSUPPORTED, "its crs is not Web Mercator");
    unlost_error why;
    if (ul_template_set(pattern, tiles, &why) != UNLOST_OK)
        return unlost_fail(
            error, why.status == UNLOST_ERROR_OVER_LIMIT ? why.status : UNLOST_ERROR_BAD_DATA, "%s",
            why.message);

    read_common_fields(root, tileset);
    read_zoom(root, "minzoom", &tileset->min_zoom);
    read_zoom(root, "maxzoom", &tileset->max_zoom);
    tileset->max_zoom = MAX(tileset->max_zoom, tileset->min_zoom);
    tileset->keeps_to_reach = true;
    /* The world is the default for bounds, so it says less than a centre does. */
    const ul_rect bounds = tileset->bounds;
    tileset->opens_at_center = tileset->has_center && bounds.right - bounds.left > 0.99 &&
                               bounds.bottom - bounds.top > 0.99;
    if (!tileset->has_center) {
        tileset->center.x = (bounds.left + bounds.right) / 2;
        tileset->center.y = (bounds.top + bounds.bottom) / 2;
    }
    return UNLOST_OK;
}

unlost_status ul_read_tilejson(unlost_bytes json, ul_tileset *tileset, ul_template *pattern,
                               unlost_error *error)
{
    json_t *root = parse(json, error);
    const unlost_status status =
        root ? read_tilejson(root, tileset, pattern, error) : UNLOST_ERROR_BAD_DATA;
    json_decref(root);
    return status;
}
