#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "map/support/bytes.h"

/* Copies a column of the present row. Even an empty copy has `data`. */
static inline bool ul_copy_column(sqlite3_stmt *row, int column, unlost_bytes *bytes)
{
    const void *blob = sqlite3_column_blob(row, column);
    bytes->size = blob ? (size_t)sqlite3_column_bytes(row, column) : 0;
    bytes->data = malloc(bytes->size + 1);
    if (bytes->data)
        bytes->data[bytes->size] = '\0';
    if (bytes->data && blob)
        memcpy(bytes->data, blob, bytes->size);
    return bytes->data != NULL;
}

static inline const char *ul_column_text(sqlite3_stmt *row, int column)
{
    const unsigned char *text = sqlite3_column_text(row, column);
    return text ? (const char *)text : "";
}
