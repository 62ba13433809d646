/* Shapes a line, and places its glyphs. */
#pragma once

#include "text/layout.h"
#include "text/paragraph.h"

typedef struct ul_typesetter {
    const unlost_text_desc *desc;
    hb_buffer_t *buffer;
    ul_layout layout;
    const ul_paragraph *paragraph;
    double x, y;     /* The pen. */
    float *advances; /* Optional: gains the width of each character but a tab. */
} ul_typesetter;

/* Adds the paragraph's characters from `start` up to `end`, on the pen's baseline from 0. The pen
 * ends at their width. False with no memory. */
bool ul_set_line(ul_typesetter *setter, size_t start, size_t end);

double ul_next_tab_stop(const unlost_text_desc *desc, double x);
