/* Two captions over the picture: the status at its top left, and a note at its bottom right. */
#pragma once

#include <unlost/engine.h>

typedef struct ul_overlay ul_overlay;

ul_overlay *ul_overlay_create(unlost_surface *surface, unlost_error *error);
void ul_overlay_destroy(ul_overlay *overlay);

/* Follows the surface's size too, and requests a frame if anything has changed. Text that cannot be
 * shown is reported on stderr, and left out. */
void ul_overlay_show(ul_overlay *overlay, const char *status, const char *note);
