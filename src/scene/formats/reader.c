#include "scene/formats/reader.h"

#include <assert.h>
#include <ctype.h>
#include <endian.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct ul_block {
    struct ul_block *next;
    void *data;
} ul_block;

bool ul_parse(ul_reader *reader, ul_parser *parser, unlost_bytes file, void *result)
{
    if (setjmp(reader->escape))
        return false;
    if (file.size == 0)
        ul_refuse(reader, "the file is empty");
    parser(reader, file, result);
    return true;
}

void ul_hold(ul_reader *reader, void *object, void (*drop)(void *object))
{
    assert(!reader->held);
    reader->held = object;
    reader->drop = drop;
}

void ul_drop_held(ul_reader *reader)
{
    if (reader->held)
        reader->drop(reader->held);
    reader->held = NULL;
}

void ul_reader_close(ul_reader *reader)
{
    ul_drop_held(reader);
    while (reader->blocks) {
        ul_block *block = reader->blocks;
        reader->blocks = block->next;
        free(block->data);
        free(block);
    }
    free(reader->file);
    reader->file = NULL;
    json_decref(reader->json);
    reader->json = NULL;
}

void ul_refuse_as(ul_reader *reader, unlost_status status, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    for (char *c = cause; *c; c++) /* It may quote the file, and end up on a terminal. */
        if (iscntrl((unsigned char)*c))
            *c = '?';

    if (reader->error) {
        /* Of a long location, the end names the file. */
        const size_t length = strlen(reader->location), shown = 180;
        reader->error->status = status;
        snprintf(reader->error->message, sizeof reader->error->message, "%s%.180s: %s%s%s",
                 length > shown ? "..." : "",
                 reader->location + (length > shown ? length - shown : 0), reader->where,
                 *reader->where ? ": " : "", cause);
    }
    longjmp(reader->escape, 1);
}

void ul_spend(ul_reader *reader, size_t count, size_t size)
{
    if (count > reader->budget / size)
        ul_refuse_as(reader, UNLOST_ERROR_OVER_LIMIT,
                     "%zu more elements would unpack to over the limit of %zu MiB", count,
                     UL_PARSE_BUDGET >> 20);
    reader->budget -= count * size;
}

static void *keep(ul_reader *reader, void *data)
{
    ul_block *block = data ? malloc(sizeof *block) : NULL;
    if (!block) {
        free(data);
        ul_refuse_as(reader, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    *block = (ul_block){reader->blocks, data};
    reader->blocks = block;
    return data;
}

void *ul_take(ul_reader *reader, size_t count, size_t size)
{
    ul_spend(reader, count, size);
    ul_spend(reader, 4, sizeof(ul_block));
    return keep(reader, calloc(count ? count : 1, size));
}

unlost_bytes ul_fetch(ul_reader *reader, const char *location)
{
    void *data = NULL;
    size_t size = 0;
    unlost_error failure = {0};
    const unlost_status status = reader->fetch(reader, location, &data, &size, &failure);
    if (status != UNLOST_OK)
        ul_refuse_as(reader, status, "%s", failure.message);
    const unlost_bytes bytes = {keep(reader, data ? data : malloc(1)), size};
    ul_spend(reader, size, 1);
    return bytes;
}

unlost_bytes ul_slice(ul_reader *reader, unlost_bytes whole, uint64_t offset, uint64_t size,
                      const char *what)
{
    if (offset > whole.size || size > whole.size - offset)
        ul_refuse(reader, "%s is cut short: it ends at byte %" PRIu64 ", but there are only %zu",
                  what, offset + size, whole.size);
    return (unlost_bytes){whole.data + offset, size};
}

uint32_t ul_word_at(ul_reader *reader, unlost_bytes bytes, uint64_t offset, const char *what)
{
    uint32_t word;
    memcpy(&word, ul_slice(reader, bytes, offset, sizeof word, what).data, sizeof word);
    return le32toh(word);
}

bool ul_starts_with(unlost_bytes bytes, const char *prefix)
{
    return bytes.size >= strlen(prefix) && memcmp(bytes.data, prefix, strlen(prefix)) == 0;
}
