#include "map/draw/style.h"

#include <math.h>

enum {
    STREET_ZOOM = 16 /* At which lines have their stated widths. */
};

static const float plain_line_width = 1.5F;
static const float narrowest_cased_line = 1.4F;

/* Colours are 0xRRGGBBAA. */
typedef struct look {
    uint32_t color, edge;
    float width, least_width; /* Of lines. With no `width`, they keep the least at every zoom. */
    bool hollow;              /* Its polygons are drawn as lines. */
} look;

static const look looks[UL_ROLE_TOTAL] = {
    [UL_ROLE_LAND] = {0xf3f0e9ff, .least_width = 1},
    [UL_ROLE_FIELD] = {0xeeeedcff, .least_width = 1},
    [UL_ROLE_BUILT_UP] = {0xebe7e0ff, .least_width = 1},
    [UL_ROLE_GRASS] = {0xe2ead2ff, .least_width = 1},
    [UL_ROLE_ROCK] = {0xe2ded8ff, .least_width = 1},
    [UL_ROLE_WOOD] = {0xcbdfbdff, .least_width = 1},
    [UL_ROLE_ICE] = {0xf8fbfdff, .least_width = 1},
    [UL_ROLE_SITE] = {0xe9e3dcff, .least_width = 1},
    [UL_ROLE_PARK] = {0xc3e0b2ff, .least_width = 1},
    [UL_ROLE_SAND] = {0xf2e8c6ff, .least_width = 1},
    [UL_ROLE_RESERVE] = {0x6fb0601f, .least_width = 1},
    [UL_ROLE_HIGHLIGHT] = {0xffffff22, .least_width = 1},
    [UL_ROLE_SHADOW] = {0x3a463c0f, .least_width = 1},
    [UL_ROLE_CONTOUR] = {0xc9c6aeff, .least_width = 0.4F, .hollow = true},
    [UL_ROLE_WATER] = {0xa3c9e2ff, .width = 2.4F, .least_width = 0.9F},
    [UL_ROLE_DETAIL] = {0xd4cfc6ff, .least_width = 0.5F, .hollow = true},
    [UL_ROLE_FERRY] = {0x86b2d2ff, .least_width = 0.8F},
    [UL_ROLE_RUNWAY] = {0xdad9deff, .width = 7, .least_width = 0.8F},
    [UL_ROLE_PATH] = {0xfbf9f5ff, 0xc8bfaeff, .width = 1, .least_width = 0.5F},
    [UL_ROLE_SERVICE_ROAD] = {0xfdfcfaff, 0xd6d0c6ff, .width = 1.8F, .least_width = 0.5F},
    [UL_ROLE_BUILDING] = {0xd9cfc4ff, 0xc4b8abff, .least_width = 1},
    [UL_ROLE_RAIL] = {0xa5a3a8ff, .width = 1, .least_width = 0.7F},
    [UL_ROLE_STREET] = {0xffffffff, 0xc4bdb2ff, .width = 3.6F, .least_width = 0.6F},
    [UL_ROLE_MAIN_ROAD] = {0xfdf0c4ff, 0xd2b87fff, .width = 5.6F, .least_width = 0.9F},
    [UL_ROLE_HIGHWAY] = {0xf6c98fff, 0xd49c5eff, .width = 7, .least_width = 1.2F},
    [UL_ROLE_BOUNDARY] = {0xb3a2bbff, .least_width = 0.9F, .hollow = true},
};

static WGPUColor unpack(uint32_t color)
{
    return (WGPUColor){(color >> 24) / 255.0, (color >> 16 & 255) / 255.0,
                       (color >> 8 & 255) / 255.0, (color & 255) / 255.0};
}

/* The name gives the hue. */
static WGPUColor color_of_name(uint64_t name, double middle, double swing)
{
    const double hue = (double)(name % 360) * M_PI / 180, third = 2 * M_PI / 3;
    return (WGPUColor){middle + (swing * cos(hue)), middle + (swing * cos(hue - third)),
                       middle + (swing * cos(hue + third)), 1};
}

static ul_style plain_style(const unlost_map_layer *layer, WGPUColor fill, WGPUColor line)
{
    return (ul_style){.fill = fill,
                      .outline = {fill.r * 0.6, fill.g * 0.6, fill.b * 0.6, fill.a},
                      .line = line,
                      .point = line,
                      .outline_width = 1,
                      .line_width = layer->line_width > 0 ? layer->line_width : plain_line_width};
}

/* A tile that is drawn small keeps all of its detail, which would clot. */
static float thinning(ul_scale scale)
{
    return (float)fmin(scale.tile_pixels / 256, 1);
}

/* Roads widen more slowly than the map does, so that far views keep them and near ones have room.
 */
static float width_at(const look *how, ul_scale scale)
{
    const double levels = fmin(scale.zoom - STREET_ZOOM, 4);
    const float thin = thinning(scale);
    return fmaxf(how->width * (float)exp2(levels * (levels < 0 ? 0.55 : 0.75)),
                 how->least_width * (how->hollow ? thin * thin : sqrtf(thin)));
}

static ul_style schema_style(const unlost_map_layer *layer, ul_role role, ul_scale scale)
{
    const look *how = &looks[role];
    const float width = layer->line_width > 0 ? layer->line_width : width_at(how, scale);
    const WGPUColor color = unpack(how->color), edge = unpack(how->edge);
    if (how->hollow)
        return (ul_style){
            .outline = color, .line = color, .outline_width = width, .line_width = width};
    /* A pale line too thin for its casing would vanish, so it takes the casing's colour. */
    const bool cased = how->edge && width >= narrowest_cased_line;
    return (ul_style){.fill = color,
                      .outline = edge,
                      .line = how->edge && !cased ? edge : color,
                      .casing = cased ? edge : (WGPUColor){0},
                      .outline_width = (scale.zoom < STREET_ZOOM ? 0.4F : 0.7F) * thinning(scale),
                      .line_width = width,
                      .casing_width = width + 1.3F,
                      .is_terrain = role <= UL_ROLE_SHADOW,
                      .shades = color.a < 1};
}

/* The schemas' pale lines need land, water or buildings to stand out from. */
static bool is_base_map(const unlost_map_layer *layer)
{
    const ul_role_set terrain = (1U << UL_ROLE_CONTOUR) - 1;
    return !layer->has_color &&
           (layer->source->filled_roles & (terrain | 1U << UL_ROLE_WATER | 1U << UL_ROLE_BUILDING));
}

ul_style ul_style_of(const unlost_map_layer *layer, const ul_batch *batch, ul_scale scale)
{
    if (layer->has_color)
        return plain_style(layer, layer->color, layer->color);
    if (is_base_map(layer) && looks[batch->role].color)
        return schema_style(layer, batch->role, scale);
    if (is_base_map(layer) && batch->role == UL_ROLE_LABEL && !layer->filtered)
        return (ul_style){0};
    return plain_style(layer, color_of_name(batch->name, 0.76, 0.08),
                       color_of_name(batch->name, 0.46, 0.24));
}

WGPUColor ul_ground_color(const unlost_map_layer *layer)
{
    const bool has_land = layer->source->filled_roles & 1U << UL_ROLE_LAND;
    return unpack(is_base_map(layer) && !layer->filtered && !has_land ? looks[UL_ROLE_LAND].color
                                                                      : 0);
}
