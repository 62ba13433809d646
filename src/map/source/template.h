/* A URL or a path with placeholders for a tile's numbers. */
#pragma once

#include <stdbool.h>
#include <unlost/error.h>

#include "map/support/tile_id.h"

enum {
    UL_MAX_URL = 4096,
    UL_MAX_TEMPLATE = UL_MAX_URL / 3 /* A placeholder grows from 3 characters to 8 at most. */
};

typedef struct ul_template {
    char text[UL_MAX_TEMPLATE];
    bool has_ratio;
    bool doubled;         /* {r} is "@2x". */
    bool rows_from_south; /* {y} is {-y}. */
} ul_template;

/* The first placeholder in `text`, or NULL. */
const char *ul_find_placeholder(const char *text);

/* Checks the text, and copies it. */
unlost_status ul_template_set(ul_template *pattern, const char *text, unlost_error *error);
void ul_template_expand(const ul_template *pattern, ul_tile_id id, char result[UL_MAX_URL]);

/* Matches the start of `name` with the template's text from `part` up to the next slash, at the
 * level of `id`, and fills in the numbers that it finds. Returns the rest of `name`, or NULL. */
const char *ul_template_match(const ul_template *pattern, const char *part, const char *name,
                              ul_tile_id *id);
