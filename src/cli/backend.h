/* Which WebGPU library a program uses, and which ABI that has. */
#pragma once

#include <stdbool.h>

#include "cli/layout.h"

typedef struct ul_library {
    int abi;       /* 27 or 29; 0 if there is no library. */
    bool is_layer; /* It is a build of unlost. */
    ul_path path;
} ul_library;

/* Exits, naming the library, if it cannot be loaded or has an ABI that we do not know. */
ul_library ul_library_at(const char *path);

/* The library that the dynamic loader would give `program`, which is looked up as a shell would. */
ul_library ul_library_of(const char *program);
