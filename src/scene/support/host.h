/* Memory, identities and files. */
#pragma once

#include <unlost/engine.h>

#include "scene/formats/reader.h"

/* Zeroed, or NULL with `error` filled in. */
void *ul_allocate(size_t count, size_t size, unlost_error *error);

/* Makes room in an array for `needed` elements. On failure it is as it was. */
bool ul_make_room(void *array, size_t *capacity, size_t needed, size_t size, unlost_error *error);

/* A number that is never given twice, as an address may be. */
uint64_t ul_next_serial(void);
/* Mixes whole 32-bit words into `hash`. */
uint64_t ul_mix(uint64_t hash, const void *words, size_t size);

/* Reads and parses a path or URL. Close the reader whatever the result. */
bool ul_parse_location(ul_reader *reader, const char *location, ul_parser *parser, void *result,
                       unlost_error *error);
/* Puts `location` before the message. */
void ul_blame(const char *location, unlost_error *error);
