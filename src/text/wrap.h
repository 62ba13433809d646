/* Fills lines of `wrap_width` from a paragraph. */
#pragma once

#include "text/line.h"

typedef struct ul_wrapper {
    ul_typesetter *setter;
    uint8_t *breaks; /* NULL until a line overflows. */
    float *advances; /* As the paragraph was shaped in one line. */
    size_t next;     /* The first character that is on no line yet. */
} ul_wrapper;

/* For the setter's paragraph, which is not empty. False with no memory. Close it either way. */
bool ul_wrapper_open(ul_wrapper *wrapper, ul_typesetter *setter);
void ul_wrapper_close(ul_wrapper *wrapper);

/* Sets the next line, as ul_set_line does. */
bool ul_wrap_line(ul_wrapper *wrapper);
