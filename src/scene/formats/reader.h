/* What the parsers share: memory within a budget, and a way out at the first fault. */
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <unlost/image.h>

#define UL_PARSE_BUDGET ((size_t)2 << 30)
#define UL_MAX_CUBE_SIZE 2048

typedef struct ul_reader {
    const char *location; /* A path or URL: names the file, and anchors its references. */
    unlost_error *error;
    size_t budget; /* In bytes. It bounds the time too, since all work fills memory. */
    /* Reads a file that this one refers to, into memory from malloc. */
    unlost_status (*fetch)(const struct ul_reader *reader, const char *location, void **data,
                           size_t *size, unlost_error *error);
    unlost_read_progress *progress; /* Optional, for `fetch`. */
    void *userdata;

    void *file;     /* Optional: memory from malloc, freed with the rest. */
    char where[64]; /* The part being read. */
    struct ul_block *blocks;
    struct json_t *json;
    void *held;
    void (*drop)(void *held);
    jmp_buf escape;
} ul_reader;

typedef void ul_parser(ul_reader *reader, unlost_bytes file, void *result);

/* `result` points into `file` and into the reader, which must be closed after a failure too. */
bool ul_parse(ul_reader *reader, ul_parser *parser, unlost_bytes file, void *result);
void ul_reader_close(ul_reader *reader);

/* The rest is for parsers, and leaves through ul_parse on a fault. */

__attribute__((format(printf, 3, 4))) _Noreturn void
ul_refuse_as(ul_reader *reader, unlost_status status, const char *format, ...);
#define ul_refuse(reader, ...) ul_refuse_as(reader, UNLOST_ERROR_BAD_DATA, __VA_ARGS__)

void ul_spend(ul_reader *reader, size_t count, size_t size);
/* Zeroed memory that lasts until the reader is closed. */
void *ul_take(ul_reader *reader, size_t count, size_t size);
#define UL_TAKE(reader, type, count) ((type *)ul_take(reader, count, sizeof(type)))
/* Frees one object of a library's, at ul_drop_held or when the reader is closed. */
void ul_hold(ul_reader *reader, void *object, void (*drop)(void *object));
void ul_drop_held(ul_reader *reader);
unlost_bytes ul_fetch(ul_reader *reader, const char *location);

unlost_bytes ul_slice(ul_reader *reader, unlost_bytes whole, uint64_t offset, uint64_t size,
                      const char *what);
/* Little-endian. */
uint32_t ul_word_at(ul_reader *reader, unlost_bytes bytes, uint64_t offset, const char *what);
bool ul_starts_with(unlost_bytes bytes, const char *prefix);
