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

bool ul_make_room(void *array, size_t *capacity, size_t needed, size_t size, unlost_error *error)
{
    if (needed <= *capacity)
        return true;
    void *elements;
    memcpy(&elements, array, sizeof elements);
    elements = reallocarray(elements, needed + needed / 2, size);
    if (!elements) {
        unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory");
        return false;
    }
    memcpy(array, &elements, sizeof elements);
    *capacity = needed + needed / 2;
    return true;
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

static unlost_status fetch(const char *location, void **data, size_t *size, unlost_error *error)
{
    unlost_bytes bytes = {0};
    const unlost_status status = unlost_read(location, NULL, &bytes, error);
    *data = bytes.data;
    *size = bytes.size;
    return status;
}

bool ul_parse_location(ul_reader *reader, const char *location, ul_parser *parser, void *result,
                       unlost_error *error)
{
    *reader = (ul_reader){
        .location = location, .error = error, .budget = UL_PARSE_BUDGET, .fetch = fetch};
    size_t size;
    return fetch(location, &reader->file, &size, error) == UNLOST_OK &&
           ul_parse(reader, parser, (ul_bytes){reader->file, size}, result);
}

void ul_blame(const char *location, unlost_error *error)
{
    if (error)
        unlost_fail(error, error->status, "%s: %s", location, error->message);
}
