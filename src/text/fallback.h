/* Which font draws each character. */
#pragma once

#include "text/installed.h"

/* Fills in one font for each character. A mark has the font of the character that it sits on. */
void ul_choose_fonts(const unlost_text_desc *desc, ul_installed *installed,
                     const uint32_t *characters, size_t count, unlost_font **fonts);
