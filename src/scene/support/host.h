/* Memory, identities and files. */
#pragma once

#include <unlost/engine.h>

#include "common/array.h"
#include "scene/formats/reader.h"

/* Zeroed, or NULL with `error` filled in. */
void *ul_allocate(size_t count, size_t size, unlost_error *error);
char *ul_copy_text(const char *text, unlost_error *error);

/* Adds `count` items, at least one and not zeroed. Returns the first, or NULL with `error`. */
void *ul_append(ul_array *array, size_t count, size_t size, unlost_error *error);

/* A number that is never given twice, as an address may be. */
uint64_t ul_next_serial(void);
/* Mixes whole 32-bit words into `hash`. */
uint64_t ul_mix(uint64_t hash, const void *words, size_t size);

/* Reads and parses a path or URL. Close the reader whatever the result. `progress` may be NULL. */
bool ul_parse_location(ul_reader *reader, const char *location, unlost_read_progress *progress,
                       void *userdata, ul_parser *parser, void *result, unlost_error *error);
/* Puts `location` before the message. */
void ul_blame(const char *location, unlost_error *error);
