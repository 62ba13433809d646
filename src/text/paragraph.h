/* What lies between two line breaks of a string, cut into what HarfBuzz can shape: runs of one
 * font, script and direction. */
#pragma once

#include <fribidi.h>

#include "text/installed.h"

typedef struct ul_paragraph {
    uint32_t *characters;
    size_t length;
    FriBidiParType direction;
    /* One of each for every character. */
    unlost_font **fonts;
    hb_script_t *scripts;
    FriBidiCharType *types;
    FriBidiLevel *levels;
} ul_paragraph;

/* False with no memory. Close it either way. */
bool ul_paragraph_open(ul_paragraph *paragraph, const unlost_text_desc *desc,
                       ul_installed *installed, uint32_t *characters, size_t length);
void ul_paragraph_close(ul_paragraph *paragraph);

typedef struct ul_run {
    size_t start, length; /* A tab is a run of its own. */
    unlost_font *font;
    hb_script_t script;
    bool right_to_left;
} ul_run;

/* Visits the runs of a line, from `start` up to `end`, as they stand from left to right. False with
 * no memory, or if `visit` says so. */
bool ul_each_run(const ul_paragraph *paragraph, size_t start, size_t end,
                 bool (*visit)(const ul_run *run, void *userdata), void *userdata);
