#include "map/decode/roles.h"

#include <stddef.h>
#include <string.h>

typedef struct class_rule {
    const char *names; /* With spaces between them. NULL ends a table. */
    ul_role role;
} class_rule;

struct ul_schema_layer {
    const char *names;
    /* For a feature of a class that `classes` lacks, and for one of no class. People give their own
     * data some of these names too, and that has no class. */
    ul_role role, role_without_class;
    const class_rule *classes;
};

static const class_rule areas[] = {
    {"agriculture crop farm farmland farmyard orchard vineyard allotments", UL_ROLE_FIELD},
    {"residential commercial commercial_area retail industrial railway garages urban_area suburb "
     "quarter neighbourhood construction brownfield",
     UL_ROLE_BUILT_UP},
    {"grass grassland meadow scrub heath wetland wetland_noveg", UL_ROLE_GRASS},
    {"rock bare_rock scree barren quarry", UL_ROLE_ROCK},
    {"wood forest", UL_ROLE_WOOD},
    {"ice snow glacier", UL_ROLE_ICE},
    {"park garden cemetery golf_course pitch playground recreation_ground village_green dog_park "
     "zoo",
     UL_ROLE_PARK},
    {"sand beach", UL_ROLE_SAND},
    {"national_park nature_reserve protected_area", UL_ROLE_RESERVE},
    {"water bay basin reservoir river stream canal ditch drain", UL_ROLE_WATER},
    {"pier", UL_ROLE_PATH},
    {0},
};

static const class_rule ways[] = {
    {"motorway motorway_link trunk trunk_link highway", UL_ROLE_HIGHWAY},
    {"primary primary_link secondary secondary_link main major_road", UL_ROLE_MAIN_ROAD},
    {"service driveway parking_aisle alley track pedestrian construction", UL_ROLE_SERVICE_ROAD},
    {"path footway cycleway bridleway steps sidewalk crossing corridor pier platform bridge golf",
     UL_ROLE_PATH},
    {"rail major_rail minor_rail service_rail transit", UL_ROLE_RAIL},
    {"aeroway runway taxiway", UL_ROLE_RUNWAY},
    {"ferry", UL_ROLE_FERRY},
    {"aerialway abandoned proposed other", UL_ROLE_DETAIL},
    {0},
};

static const class_rule relief[] = {{"highlight", UL_ROLE_HIGHLIGHT}, {0}};

static const ul_schema_layer layers[] = {
    {"earth", UL_ROLE_LAND, UL_ROLE_LAND, NULL},
    {"landcover globallandcover natural", UL_ROLE_GRASS, UL_ROLE_GRASS, areas},
    {"landuse", UL_ROLE_SITE, UL_ROLE_UNKNOWN, areas},
    {"park landuse_overlay", UL_ROLE_RESERVE, UL_ROLE_PARK, NULL},
    {"hillshade", UL_ROLE_SHADOW, UL_ROLE_SHADOW, relief},
    {"contour", UL_ROLE_CONTOUR, UL_ROLE_CONTOUR, NULL},
    {"water waterway", UL_ROLE_WATER, UL_ROLE_WATER, NULL},
    {"physical_line", UL_ROLE_DETAIL, UL_ROLE_DETAIL, areas},
    {"barrier_line structure", UL_ROLE_DETAIL, UL_ROLE_UNKNOWN, NULL},
    {"aeroway", UL_ROLE_RUNWAY, UL_ROLE_RUNWAY, NULL},
    {"building buildings", UL_ROLE_BUILDING, UL_ROLE_BUILDING, NULL},
    {"transportation road roads", UL_ROLE_STREET, UL_ROLE_STREET, ways},
    {"bridge tunnel", UL_ROLE_STREET, UL_ROLE_UNKNOWN, ways},
    {"transit", UL_ROLE_RAIL, UL_ROLE_UNKNOWN, ways},
    {"admin boundary boundaries", UL_ROLE_BOUNDARY, UL_ROLE_BOUNDARY, NULL},
    {"places pois", UL_ROLE_LABEL, UL_ROLE_UNKNOWN, NULL},
    {"place poi transportation_name water_name housenumber mountain_peak aerodrome_label "
     "physical_point place_label poi_label road_label water_label waterway_label marine_label "
     "country_label state_label airport_label rail_station_label transit_stop_label natural_label "
     "mountain_peak_label housenum_label motorway_junction",
     UL_ROLE_LABEL, UL_ROLE_LABEL, NULL},
    {0},
};

static const ul_schema_layer osm_layer = {"osm", UL_ROLE_DETAIL, UL_ROLE_DETAIL, NULL};

/* That layer's features have OpenStreetMap's own keys. A later one wins. */
static const ul_schema_layer osm_keys[] = {
    {"landuse natural leisure", .role = UL_ROLE_DETAIL, .classes = areas},
    {"waterway", .role = UL_ROLE_WATER},
    {"aeroway", .role = UL_ROLE_DETAIL, .classes = ways},
    {"railway", .role = UL_ROLE_RAIL, .classes = ways},
    {"highway", .role = UL_ROLE_STREET, .classes = ways},
    {"building", .role = UL_ROLE_BUILDING},
    {0},
};

static bool is_among(const char *name, const char *names)
{
    const size_t length = strlen(name);
    for (const char *at = names; length > 0 && (at = strstr(at, name)); at++) {
        if ((at == names || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    }
    return false;
}

static const ul_schema_layer *find_layer(const ul_schema_layer *table, const char *name)
{
    while (table->names && !is_among(name, table->names))
        table++;
    return table->names ? table : NULL;
}

static const class_rule *find_class(const class_rule *table, const char *name)
{
    while (table && table->names && !is_among(name, table->names))
        table++;
    return table && table->names ? table : NULL;
}

const ul_schema_layer *ul_find_schema_layer(const char *name)
{
    return is_among(name, osm_layer.names) ? &osm_layer : find_layer(layers, name);
}

ul_classifier ul_classifier_begin(const ul_schema_layer *layer)
{
    return (ul_classifier){.layer = layer, .role = layer ? layer->role : UL_ROLE_UNKNOWN};
}

static void propose(ul_classifier *classifier, ul_role role, int rank)
{
    if (rank > classifier->rank) {
        classifier->role = role;
        classifier->rank = rank;
    }
}

static void add_osm_tag(ul_classifier *classifier, const char *key, const char *value)
{
    const ul_schema_layer *rule = find_layer(osm_keys, key);
    if (!rule || strcmp(value, "no") == 0)
        return;
    const class_rule *found = find_class(rule->classes, value);
    const ul_role role = found ? found->role : rule->role;
    if (role != UL_ROLE_DETAIL)
        propose(classifier, role, 1 + (int)(rule - osm_keys));
}

void ul_classifier_add(ul_classifier *classifier, const char *key, const char *value)
{
    const ul_schema_layer *layer = classifier->layer;
    if (!layer)
        return;
    if (layer == &osm_layer) {
        add_osm_tag(classifier, key, value);
        return;
    }
    const bool is_class = is_among(key, "class kind pmap:kind");
    if (!is_class && !is_among(key, "subclass kind_detail pmap:kind_detail"))
        return;
    classifier->has_class |= is_class;
    const class_rule *found = find_class(layer->classes, value);
    if (found)
        propose(classifier, found->role, is_class ? 1 : 2);
}

ul_role ul_classifier_end(const ul_classifier *classifier, bool is_point)
{
    const ul_schema_layer *layer = classifier->layer;
    if (!layer)
        return UL_ROLE_UNKNOWN;
    /* The schemas' points are for names and icons. */
    if (classifier->has_class || layer == &osm_layer)
        return is_point ? UL_ROLE_LABEL : classifier->role;
    return is_point && layer->role != UL_ROLE_LABEL ? UL_ROLE_UNKNOWN : layer->role_without_class;
}
