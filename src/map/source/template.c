#include "map/source/template.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "map/support/fail.h"

typedef enum placeholder {
    ZOOM,
    COLUMN,
    ROW,
    ROW_FROM_SOUTH,
    RATIO,
    NO_PLACEHOLDER
} placeholder;

static const char *const names[NO_PLACEHOLDER] = {"z", "x", "y", "-y", "r"};

/* Moves `text` past `piece` if it starts with that, or with `escaped`. */
static bool skip(const char **text, const char *piece, const char *escaped)
{
    const char *found = strncmp(*text, piece, strlen(piece)) == 0 ? piece : NULL;
    if (!found && escaped && strncasecmp(*text, escaped, strlen(escaped)) == 0)
        found = escaped;
    *text += found ? strlen(found) : 0;
    return found != NULL;
}

/* Moves `text` past a placeholder. A URL that has been through a browser has escaped braces. */
static placeholder take_placeholder(const char **text)
{
    for (placeholder which = 0; which < NO_PLACEHOLDER; which++) {
        const char *at = *text;
        if (skip(&at, "{", "%7B") && skip(&at, names[which], NULL) && skip(&at, "}", "%7D")) {
            *text = at;
            return which;
        }
    }
    return NO_PLACEHOLDER;
}

const char *ul_find_placeholder(const char *text)
{
    for (; *text; text++) {
        const char *at = text;
        if (take_placeholder(&at) != NO_PLACEHOLDER)
            return text;
    }
    return NULL;
}

unlost_status ul_template_set(ul_template *pattern, const char *text, unlost_error *error)
{
    if (!memccpy(pattern->text, text, '\0', sizeof pattern->text))
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                           "the template is longer than %d characters", UL_MAX_TEMPLATE - 1);
    bool seen[NO_PLACEHOLDER + 1] = {false};
    for (const char *at = text; *at;) {
        const placeholder which = take_placeholder(&at);
        seen[which] = true;
        if (which == NO_PLACEHOLDER && (*at == '{' || *at == '}')) {
            const size_t length = strcspn(at, "}/");
            return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                               "the template has '%.*s'; use {z}, {x}, {y} or {-y}, and {r}",
                               (int)(length + (at[length] == '}')), at);
        }
        at += which == NO_PLACEHOLDER;
    }
    pattern->has_ratio = seen[RATIO];
    seen[ROW] |= seen[ROW_FROM_SOUTH];
    for (placeholder which = ZOOM; which <= ROW; which++) {
        if (!seen[which])
            return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                               "the template lacks {%s}, as in https://HOST/{z}/{x}/{y}.png",
                               names[which]);
    }
    return UNLOST_OK;
}

static bool counts_from_south(const ul_template *pattern, placeholder which)
{
    return which == ROW_FROM_SOUTH || (which == ROW && pattern->rows_from_south);
}

static const char *ratio_of(const ul_template *pattern)
{
    return pattern->doubled ? "@2x" : "";
}

void ul_template_expand(const ul_template *pattern, ul_tile_id id, char result[UL_MAX_URL])
{
    const uint32_t values[] = {[ZOOM] = id.z, [COLUMN] = id.x, [ROW] = id.y};
    char *end = result;
    for (const char *at = pattern->text; *at;) {
        const placeholder which = take_placeholder(&at);
        if (which == NO_PLACEHOLDER)
            *end++ = *at++;
        else if (which == RATIO)
            end = stpcpy(end, ratio_of(pattern));
        else
            end += snprintf(end, UL_MAX_URL - (size_t)(end - result), "%u",
                            counts_from_south(pattern, which) ? ul_tile_row_from_south(id)
                                                              : values[which]);
    }
    *end = '\0';
}

/* Only as ul_template_expand would write it. */
static bool take_number(const char **name, uint32_t *number)
{
    const size_t digits = strspn(*name, "0123456789");
    if (digits == 0 || digits > 8 || (digits > 1 && **name == '0'))
        return false;
    *number = strtoul(*name, NULL, 10);
    *name += digits;
    return true;
}

const char *ul_template_match(const ul_template *pattern, const char *part, const char *name,
                              ul_tile_id *id)
{
    while (*part && *part != '/') {
        const placeholder which = take_placeholder(&part);
        uint32_t number = 0;
        if (which == NO_PLACEHOLDER) {
            if (*part++ != *name++)
                return NULL;
        } else if (which == RATIO) {
            if (!skip(&name, ratio_of(pattern), NULL))
                return NULL;
        } else if (!take_number(&name, &number) || (which == ZOOM && number != id->z)) {
            return NULL;
        } else if (which == COLUMN) {
            id->x = number;
        } else if (which != ZOOM) {
            id->y = number;
            id->y = counts_from_south(pattern, which) ? ul_tile_row_from_south(*id) : number;
        }
    }
    return name;
}
