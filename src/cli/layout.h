/* Where our parts are: beside this executable, in the build tree and in an install alike. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "cli/phrase.h"

enum {
    UL_ABI_DAWN = 1, /* The layer tells one Dawn from another. */
    UL_ABI_27 = 27,
    UL_ABI_29 = 29
};

/* As in a sentence, and as in a file's name. */
const char *ul_abi_title(int abi);
const char *ul_abi_name(int abi);

typedef struct ul_path {
    char text[PATH_MAX];
} ul_path;

__attribute__((format(printf, 1, 2))) ul_path ul_path_format(const char *format, ...);

/* The lib folder, and a name below it. */
ul_path ul_lib_folder(void);
ul_path ul_in_lib(const char *name);

/* The build of the layer for an ABI. The second exits if there is none. */
bool ul_find_layer(int abi, ul_path *path, ul_phrase *fault);
ul_path ul_layer_path(int abi);
