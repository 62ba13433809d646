/* What a feature stands for, by the names that OpenMapTiles, Mapbox Streets and Terrain, Protomaps
 * and OSM QA tiles give their layers and classes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* In the order of drawing, from the bottom. */
typedef enum ul_role {
    /* Terrain: */
    UL_ROLE_LAND,
    UL_ROLE_FIELD,
    UL_ROLE_BUILT_UP,
    UL_ROLE_GRASS,
    UL_ROLE_ROCK,
    UL_ROLE_WOOD,
    UL_ROLE_ICE,
    UL_ROLE_SITE,
    UL_ROLE_PARK,
    UL_ROLE_SAND,
    /* What shades the terrain: */
    UL_ROLE_RESERVE,
    UL_ROLE_HIGHLIGHT,
    UL_ROLE_SHADOW,

    UL_ROLE_CONTOUR,
    UL_ROLE_UNKNOWN,
    UL_ROLE_WATER,
    UL_ROLE_DETAIL,
    UL_ROLE_FERRY,
    UL_ROLE_RUNWAY,
    UL_ROLE_PATH,
    UL_ROLE_SERVICE_ROAD,
    UL_ROLE_BUILDING,
    UL_ROLE_RAIL,
    UL_ROLE_STREET,
    UL_ROLE_MAIN_ROAD,
    UL_ROLE_HIGHWAY,
    UL_ROLE_BOUNDARY,
    UL_ROLE_LABEL, /* Only says where a name would go. */
    UL_ROLE_TOTAL
} ul_role;

typedef uint32_t ul_role_set;
_Static_assert(UL_ROLE_TOTAL <= 32, "a set has a bit for each role");

typedef struct ul_schema_layer ul_schema_layer;

/* NULL if no schema has a layer of that name. */
const ul_schema_layer *ul_find_schema_layer(const char *name);

/* Finds one feature's role: start with its layer, and add each of its properties that is text. */
typedef struct ul_classifier {
    const ul_schema_layer *layer;
    ul_role role;
    int rank; /* Of the property that gave the role. */
    bool has_class;
} ul_classifier;

ul_classifier ul_classifier_begin(const ul_schema_layer *layer);
void ul_classifier_add(ul_classifier *classifier, const char *key, const char *value);
ul_role ul_classifier_end(const ul_classifier *classifier, bool is_point);
