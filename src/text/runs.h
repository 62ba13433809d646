/* Cuts a line into what HarfBuzz can shape: runs of one font, script and direction. */
#pragma once

#include "text/font.h"

typedef struct ul_run {
    size_t start, length; /* A tab is a run of its own. */
    unlost_font *font;
    hb_script_t script;
    bool right_to_left;
} ul_run;

/* Visits the runs as they stand from left to right. False with no memory, or if `visit` says so. */
bool ul_each_run(const unlost_text_desc *desc, const uint32_t *line, size_t length,
                 bool (*visit)(const ul_run *run, void *userdata), void *userdata);
