/* Finding the backend's library, or being given one that is linked into the program. */
#pragma once

#include "layer/backend/backend.h"

/* The generated linked.c calls this before the program starts, so that no library is opened.
 * `version` is for ul_linked_backend_fits. */
__attribute__((visibility("default"))) void unlost_use_linked_backend(const ul_functions *functions,
                                                                      const void *version);

/* Each backend defines the rest. */
typedef struct ul_backend_names {
    const char *name;   /* For messages. */
    const char *file;   /* Of its shared library. */
    const char *folder; /* Where the one that the layer was built with is kept. */
} ul_backend_names;

extern const ul_backend_names ul_backend_is;

/* Replaces any function that has a fault which the layer's own calls would bring out. */
void ul_backend_mend(ul_functions *functions);

/* Releases share names but not layouts, so anything short of a match is refused. `path` is the
 * library's file, and `ours` that of the one that the layer was built with, which may be missing.
 * On false, `why` completes a sentence about the first. */
bool ul_backend_fits(void *library, const char *path, const char *ours, char *why, size_t size);
bool ul_linked_backend_fits(const void *version, char *why, size_t size);
