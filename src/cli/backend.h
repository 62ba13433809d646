/* Which WebGPU library a program uses, and which ABI that has. */
#pragma once

#include <stdbool.h>

#include "cli/layout.h"
#include "cli/phrase.h"

typedef struct ul_library {
    int abi;       /* A UL_ABI; 0 for no library, and for the layer over a static one. */
    bool is_layer; /* It is a build of unlost. */
    ul_path path;
} ul_library;

/* False, with a `fault` that names the library, if it cannot be loaded or has an unknown ABI. */
bool ul_library_open(const char *path, ul_library *found, ul_phrase *fault);
/* The same, but exits on a fault. */
ul_library ul_library_at(const char *path);

/* The library that the dynamic loader would give `program`, which is looked up as a shell would. */
ul_library ul_library_of(const char *program);
