/* Small text on dark panels, which is legible over any picture. */
#pragma once

#include <unlost/engine.h>

typedef struct ul_overlay ul_overlay;

/* NULL and empty strings are left out, and so is a panel with nothing on it. */
typedef struct ul_overlay_contents {
    const char *keys, *actions; /* Two columns at the top left. */
    const char *status;         /* Beneath them. */
    const char *note;           /* At the bottom right. */
    const char *progress;       /* At the top right, over a bar. */
    double fraction;            /* Of the bar. Below 0 there is none. */
    bool alone;                 /* There is no picture yet, so `progress` takes the middle. */
} ul_overlay_contents;

/* Sprite and text recovery must both be enabled. */
ul_overlay *ul_overlay_create(unlost_surface *surface, unlost_error *error);
void ul_overlay_destroy(ul_overlay *overlay);

/* Follows the surface's size too, and requests a frame if anything has changed. Text that cannot be
 * shown is reported on stderr, and left out. */
void ul_overlay_show(ul_overlay *overlay, const ul_overlay_contents *contents);
