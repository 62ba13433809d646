#include <stdlib.h>

#include "map/decode/decode.h"
#include "map/decode/tessellate.h"
#include "map/support/fail.h"
#include "vector_tile.pb-c.h"

enum {
    MAX_LAYERS = 256,
    MAX_VERTICES = 1000000,
    MAX_PARSER_BYTES = 256 << 20
};
enum {
    POINTS = 1,
    LINES = 2,
    POLYGONS = 3
};
enum {
    MOVE_TO = 1,
    LINE_TO = 2,
    CLOSE_PATH = 7
};

/* The paths of one feature. */
typedef struct geometry {
    ul_point *points;
    ul_path *paths;
    uint32_t point_count, path_count;
} geometry;

typedef struct reader {
    ul_mesh mesh;
    ul_tessellator tessellator;
    double extent;
    ul_role role;
    size_t vertices;
} reader;

static double unzigzag(uint32_t value)
{
    const uint32_t half = value >> 1;
    return value & 1 ? -1.0 - half : half;
}

static void extend_path(geometry *to, ul_point point)
{
    to->points[to->point_count++] = point;
    to->paths[to->path_count - 1].count++;
}

/* A ring is closed whether or not it says so. */
static void end_path(geometry *to, bool close)
{
    if (to->path_count == 0 || !close)
        return;
    const ul_point first = to->paths[to->path_count - 1].points[0];
    const ul_point last = to->points[to->point_count - 1];
    if (first.x != last.x || first.y != last.y)
        extend_path(to, first);
}

/* Returns what is wrong, or NULL. `to` has room for a point and a path for each command word. */
static const char *read_commands(const UlMvt__Feature *feature, geometry *to)
{
    const uint32_t *words = feature->commands;
    ul_point cursor = {0, 0};
    for (size_t at = 0; at < feature->n_commands;) {
        const uint32_t command = words[at] & 7;
        const size_t repeats = words[at++] >> 3;
        if (command == CLOSE_PATH) {
            end_path(to, feature->kind != POINTS);
            continue;
        }
        if (command != MOVE_TO && command != LINE_TO)
            return "an unknown command";
        if (2 * repeats > feature->n_commands - at)
            return "a command that runs past its geometry";
        if (command == LINE_TO && to->path_count == 0)
            return "a line with no start";
        for (size_t i = 0; i < repeats; i++) {
            cursor.x += unzigzag(words[at++]);
            cursor.y += unzigzag(words[at++]);
            if (command == MOVE_TO) {
                end_path(to, feature->kind == POLYGONS);
                to->paths[to->path_count++] = (ul_path){to->points + to->point_count, 0};
            }
            extend_path(to, cursor);
        }
    }
    end_path(to, feature->kind == POLYGONS);
    return NULL;
}

static void add_pair(reader *tile, ul_shape shape, ul_point a, ul_point b)
{
    const ul_vertex ends[] = {{(float)(a.x / tile->extent), (float)(a.y / tile->extent)},
                              {(float)(b.x / tile->extent), (float)(b.y / tile->extent)}};
    ul_mesh_add(&tile->mesh, shape, ends, 2);
}

/* Such an edge is where the polygon was cut to fit the tile, and is no border of its own. */
static bool is_cut(ul_point a, ul_point b, double extent)
{
    return (a.x == b.x && (a.x <= 0 || a.x >= extent)) ||
           (a.y == b.y && (a.y <= 0 || a.y >= extent));
}

static void add_path(reader *tile, uint32_t kind, ul_path path)
{
    const ul_point *points = path.points;
    if (kind == POINTS) {
        add_pair(tile, UL_POINTS, points[0], points[0]);
        return;
    }
    for (uint32_t i = 1; i < path.count; i++) {
        if (kind == LINES)
            add_pair(tile, UL_LINES, points[i - 1], points[i]);
        else if (!is_cut(points[i - 1], points[i], tile->extent))
            add_pair(tile, UL_OUTLINES, points[i - 1], points[i]);
    }
}

static unlost_status add_geometry(reader *tile, const UlMvt__Feature *feature, geometry *shape,
                                  unlost_error *error)
{
    const char *fault = read_commands(feature, shape);
    if (fault)
        return unlost_fail(error, UNLOST_ERROR_BAD_DATA, "a feature has %s", fault);
    if ((tile->vertices += shape->point_count) > MAX_VERTICES)
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT, "it has more than %d vertices",
                           MAX_VERTICES);
    for (uint32_t i = 0; i < shape->path_count; i++)
        add_path(tile, feature->kind, shape->paths[i]);
    /* Contours come as polygons, one within another. Filled, each would hide the rest. */
    if (feature->kind != POLYGONS || tile->role == UL_ROLE_CONTOUR)
        return UNLOST_OK;
    return ul_tessellate(&tile->tessellator, shape->paths, shape->path_count, tile->extent,
                         &tile->mesh, error);
}

static unlost_status add_feature(reader *tile, const UlMvt__Feature *feature, unlost_error *error)
{
    if (feature->kind < POINTS || feature->kind > POLYGONS || feature->n_commands == 0)
        return UNLOST_OK;
    geometry shape = {.points = calloc(feature->n_commands, sizeof(ul_point)),
                      .paths = calloc(feature->n_commands, sizeof(ul_path))};
    const unlost_status status = shape.points && shape.paths
                                     ? add_geometry(tile, feature, &shape, error)
                                     : ul_map_no_memory(error);
    free(shape.points);
    free(shape.paths);
    return status;
}

static ul_role role_of(const UlMvt__Layer *layer, const ul_schema_layer *schema,
                       const UlMvt__Feature *feature)
{
    ul_classifier classifier = ul_classifier_begin(schema);
    for (size_t i = 0; i + 1 < feature->n_properties; i += 2) {
        const uint32_t key = feature->properties[i], value = feature->properties[i + 1];
        if (key < layer->n_keys && value < layer->n_values && layer->values[value]->text)
            ul_classifier_add(&classifier, layer->keys[key], layer->values[value]->text);
    }
    return ul_classifier_end(&classifier, feature->kind == POINTS);
}

/* Makes a batch for each role that the layer has. */
static unlost_status add_layer(reader *tile, const UlMvt__Layer *layer, unlost_error *error)
{
    uint8_t *roles = malloc(layer->n_features + 1);
    if (!roles)
        return ul_map_no_memory(error);
    const ul_schema_layer *schema = ul_find_schema_layer(layer->name);
    ul_role_set present = 0;
    for (size_t i = 0; i < layer->n_features; i++) {
        roles[i] = role_of(layer, schema, layer->features[i]);
        present |= 1U << roles[i];
    }
    unlost_status status = UNLOST_OK;
    for (ul_role role = 0; role < UL_ROLE_TOTAL; role++) {
        if (!(present & 1U << role))
            continue;
        tile->role = role;
        for (size_t i = 0; status == UNLOST_OK && i < layer->n_features; i++) {
            if (roles[i] == role)
                status = add_feature(tile, layer->features[i], error);
        }
        ul_mesh_end_batch(&tile->mesh, layer->name, role);
    }
    free(roles);
    return status;
}

static unlost_status add_layers(reader *tile, const UlMvt__Tile *message, unlost_error *error)
{
    if (message->n_layers > MAX_LAYERS)
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT, "it has more than %d layers",
                           MAX_LAYERS);
    for (size_t i = 0; i < message->n_layers; i++) {
        const UlMvt__Layer *layer = message->layers[i];
        if (layer->version != 1 && layer->version != 2)
            continue; /* As the specification allows. */
        if (layer->extent == 0)
            return unlost_fail(error, UNLOST_ERROR_BAD_DATA, "a layer has an extent of 0");
        tile->extent = layer->extent;
        const unlost_status status = add_layer(tile, layer, error);
        if (status != UNLOST_OK)
            return status;
    }
    return UNLOST_OK;
}

/* Two bytes of a message can cost the parser a hundred. */
static void *allocate_within_limit(void *userdata, size_t size)
{
    size_t *total = userdata;
    return (*total += size + 16) > MAX_PARSER_BYTES ? NULL : malloc(size);
}

static void free_allocation(void *userdata, void *allocation)
{
    (void)userdata;
    free(allocation);
}

unlost_status ul_decode_vector_tile(unlost_bytes bytes, const atomic_bool *cancelled,
                                    ul_decoded *decoded, unlost_error *error)
{
    size_t allocated = 0;
    ProtobufCAllocator allocator = {allocate_within_limit, free_allocation, &allocated};
    UlMvt__Tile *message = ul_mvt__tile__unpack(&allocator, bytes.size, bytes.data);
    if (!message && allocated > MAX_PARSER_BYTES)
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT, "it takes more than %d MiB to parse",
                           MAX_PARSER_BYTES >> 20);
    /* Stray bytes can pass for a message with unknown fields only. */
    if (!message || (message->n_layers == 0 && bytes.size > 0)) {
        ul_mvt__tile__free_unpacked(message, &allocator);
        return unlost_fail(error, UNLOST_ERROR_BAD_DATA,
                           "it is neither PNG, JPEG, WebP nor a vector tile");
    }

    reader tile = {0};
    ul_mesh_begin(&tile.mesh);
    ul_tessellator_open(&tile.tessellator, cancelled);
    const unlost_status status = add_layers(&tile, message, error);
    ul_tessellator_close(&tile.tessellator);
    ul_mvt__tile__free_unpacked(message, &allocator);
    const unlost_status joined =
        ul_mesh_finish(&tile.mesh, status == UNLOST_OK ? decoded : NULL, error);
    return status == UNLOST_OK ? joined : status;
}
