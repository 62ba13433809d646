#pragma once

#include "cli/viewer/viewer.h"

enum {
    UL_MOST_LOSSES = 256
};

typedef struct ul_command_line {
    const char *output;     /* NULL: a window. */
    uint64_t frames;        /* 0: until the window is closed. */
    uint32_t width, height; /* 0: the surface's default. */
    uint64_t lose_at[UL_MOST_LOSSES];
    size_t loss_count;
    char **operands;
} ul_command_line;

/* Exits after --help, and on a mistake. */
void ul_command_line_read(ul_command_line *line, const ul_viewer_desc *desc, int argc, char **argv);
