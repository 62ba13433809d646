#include "scene/support/host.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

void *ul_allocate(size_t count, size_t size, unlost_error *error)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory");
    return memory;
}

char *ul_copy_text(const char *text, unlost_error *error)
{
    char *copy = strdup(text);
    if (!copy)
        unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory");
    return copy;
}

void *ul_append(ul_array *array, size_t count, size_t size, unlost_error *error)
{
    if (!ul_array_reserve(array, array->count + count, size)) {
        unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory");
        return NULL;
    }
    array->count += count;
    return (char *)array->items + (array->count - count) * size;
}

uint64_t ul_next_serial(void)
{
    static _Atomic uint64_t last;
    return ++last;
}

uint64_t ul_mix(uint64_t hash, const void *words, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)words + at, sizeof word);
        hash = (hash + word + 1) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 32;
    }
    return hash;
}

static unlost_status fetch(const ul_reader *reader, const char *location, void **data, size_t *size,
                           unlost_error *error)
{
    unlost_bytes bytes = {0};
    const unlost_status status = unlost_read_with_progress(location, NULL, reader->progress,
                                                           reader->userdata, &bytes, error);
    *data = bytes.data;
    *size = bytes.size;
    return status;
}

bool ul_parse_location(ul_reader *reader, const char *location, unlost_read_progress *progress,
                       void *userdata, ul_parser *parser, void *result, unlost_error *error)
{
    *reader = (ul_reader){.location = location,
                          .error = error,
                          .budget = UL_PARSE_BUDGET,
                          .fetch = fetch,
                          .progress = progress,
                          .userdata = userdata};
    size_t size;
    return fetch(reader, location, &reader->file, &size, error) == UNLOST_OK &&
           ul_parse(reader, parser, (unlost_bytes){reader->file, size}, result);
}

void ul_blame(const char *location, unlost_error *error)
{
    if (error)
        unlost_fail(error, error->status, "%s: %s", location, error->message);
}
