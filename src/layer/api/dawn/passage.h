/* Calls that the layer passes through without knowing what they do. The generated entry points are:
 *
 *     ul_passage passage;
 *     ul_passage_begin(&passage, first_handle, name, restorable);
 *     while (ul_passage_attempt(&passage)) {
 *         ...translate the arguments with passage.copier...
 *         if (!ul_passage_enter(&passage))
 *             continue;
 *         twin = ul_gpu.Function(...);
 *         ul_passage_leave(&passage);
 *         result = ul_passage_adopt(&passage, type, twin);
 *     }
 *
 * Unless the call is known to make nothing that a recovery would need, the device is unprotected
 * from then on. */
#pragma once

#include "layer/api/call.h"

typedef struct ul_passage {
    ul_copier copier;
    ul_call call;
    const char *name;
    bool restorable, finished;
    ul_array borrowed;
} ul_passage;

void ul_passage_begin(ul_passage *passage, void *first_handle, const char *name, bool restorable);
bool ul_passage_attempt(ul_passage *passage);
/* False if an argument has no twin. The lock is released in between, since the call may wait, or
 * call the program. */
bool ul_passage_enter(ul_passage *passage);
void ul_passage_leave(ul_passage *passage);

/* Before leaving. The backend's futures are not ours, so this waits, and gives one that is done. */
WGPUFuture ul_passage_await(ul_passage *passage, WGPUFuture future);

/* Takes over `twin`, which may be NULL, and returns a handle for it. Of the types that the layer
 * knows, it can adopt only a texture; the others give an error and an invalid handle. */
void *ul_passage_adopt(ul_passage *passage, ul_type type, void *twin);
/* The same for what is invalid by design. */
void *ul_passage_discard(ul_type type, void *twin);

/* For a command that is recorded, but whose effect is unknown. */
void ul_note_unknown_command(void *encoder, const char *name);
