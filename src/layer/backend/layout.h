/* Where a WebGPU struct keeps its pointers and handles. */
#pragma once

#include "layer/backend/backend.h"

typedef enum ul_field_kind {
    UL_FIELD_END,
    UL_FIELD_STRING,
    UL_FIELD_C_STRINGS,
    UL_FIELD_HANDLE,
    UL_FIELD_HANDLES,
    UL_FIELD_INLINE,
    UL_FIELD_POINTER,
    UL_FIELD_CHAIN
} ul_field_kind;

typedef struct ul_field {
    uint8_t kind;
    uint8_t count_size; /* 0: points at one element. */
    uint16_t offset, count_offset, element_size;
    const struct ul_layout *layout; /* Of the elements, if they are structs. */
} ul_field;

typedef struct ul_layout {
    uint16_t size;
    bool labelled;
    uint16_t label_offset;
    const ul_field *fields;
#ifdef UL_HAS_UNKNOWN_STRUCTS
    const char *unknown; /* Its name, if it is chained and we do not know what it does. */
#endif
} ul_layout;

#include "generated/layouts.h"

/* NULL unless the headers declare a chained struct whose effect we cannot restore. */
static inline const char *ul_unknown_name(const ul_layout *layout)
{
#ifdef UL_HAS_UNKNOWN_STRUCTS
    return layout ? layout->unknown : NULL;
#else
    (void)layout;
    return NULL;
#endif
}
