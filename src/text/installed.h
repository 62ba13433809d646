/* Installed fonts, for the characters that a text's own fonts lack. */
#pragma once

#include <fontconfig/fontconfig.h>

#include "text/font.h"

/* All zeros is an empty one. Nothing is read until a character is asked for. */
typedef struct ul_installed {
    FcConfig *config;
    struct ul_ranking *rankings;
    struct ul_loaded_font *loaded;
} ul_installed;

/* The font most like `like` that has outlines for `character`, or NULL. `installed` holds both. */
unlost_font *ul_installed_font(ul_installed *installed, unlost_font *like, uint32_t character);
void ul_installed_free(ul_installed *installed);

/* A request for a style, as the system's configuration completes it. NULL with no memory. */
FcPattern *ul_font_pattern(FcConfig *config, const char *family, int weight, bool italic);
