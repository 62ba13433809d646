/* Deep copies of WebGPU structs. One walk serves both to keep a descriptor and to translate it for
 * the backend; the two differ in what they do with a handle. */
#pragma once

#include "common/array.h"
#include "layer/backend/layout.h"
#include "layer/support/arena.h"

typedef struct ul_copier {
    ul_arena arena;
    void *(*map_handle)(struct ul_copier *copier, void *handle);
    bool borrows;           /* The source outlives the copy, so plain bytes are shared. */
    bool failed;            /* Memory ran short; the copy is incomplete. */
    uint32_t unknown_chain; /* The sType of a chained struct that we do not know, or 0. */
} ul_copier;

static inline void *ul_copy_handle(ul_copier *copier, void *handle)
{
    return handle ? copier->map_handle(copier, handle) : NULL;
}

void *ul_copy_handles(ul_copier *copier, const void *handles, size_t count);
WGPUStringView ul_copy_string(ul_copier *copier, WGPUStringView string);
/* `layout` is NULL for plain elements. */
void *ul_copy_array(ul_copier *copier, const void *source, size_t count, size_t element_size,
                    const ul_layout *layout);
void *ul_copy_struct(ul_copier *copier, const void *source, const ul_layout *layout);
