/* Members of JSON objects, checked as they are read. A NULL object has no members. */
#pragma once

#include <jansson.h>

#include "scene/formats/reader.h"

#define UL_NONE UINT32_MAX           /* An index that is absent. */
#define UL_REQUIRED (UINT32_MAX - 1) /* In place of a default. */

/* The top-level object, which the reader keeps. */
json_t *ul_json_parse(ul_reader *reader, unlost_bytes text);

/* Each gives NULL for a member that is absent. */
json_t *ul_json_object(ul_reader *reader, const json_t *object, const char *key);
json_t *ul_json_array(ul_reader *reader, const json_t *object, const char *key);
const char *ul_json_text(ul_reader *reader, const json_t *object, const char *key);

bool ul_json_flag(ul_reader *reader, const json_t *object, const char *key);
float ul_json_float(ul_reader *reader, const json_t *object, const char *key, float absent);
uint32_t ul_json_whole(ul_reader *reader, const json_t *object, const char *key, uint32_t absent);
/* Below `count`, or UL_NONE. */
uint32_t ul_json_index(ul_reader *reader, const json_t *object, const char *key, size_t count);
/* The member's place in `names`, which ends with NULL. */
uint32_t ul_json_choice(ul_reader *reader, const json_t *object, const char *key,
                        const char *const *names, uint32_t absent);
/* Returns false, leaving `out` alone, if the member is absent. */
bool ul_json_floats(ul_reader *reader, const json_t *object, const char *key, float *out,
                    size_t count);

/* The same for a value in hand, which must be there. */
uint32_t ul_json_as_index(ul_reader *reader, const json_t *value, const char *what, size_t count);
void ul_json_as_floats(ul_reader *reader, const json_t *value, const char *what, float *out,
                       size_t count);

/* An array's element, which must be an object. Later faults are reported as "`name`[`index`]". */
json_t *ul_json_enter(ul_reader *reader, const json_t *array, const char *name, size_t index);
