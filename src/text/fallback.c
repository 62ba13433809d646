#include "text/fallback.h"

#include <unicode/uchar.h>

/* A character with the marks and joiners after it, which shape only in one font. */
typedef struct cluster {
    const uint32_t *characters;
    size_t count;
} cluster;

static bool is_in(uint32_t character, uint32_t categories)
{
    return U_MASK(u_charType((UChar32)character)) & categories;
}

/* Returns 0 if the font can show it all. HarfBuzz composes what it can, and hides the ignorable. */
static uint32_t first_lacking(const unlost_font *font, cluster of)
{
    uint32_t base = of.characters[0];
    for (size_t i = 0; i < of.count; i++) {
        const uint32_t character = of.characters[i];
        hb_codepoint_t composed;
        if (i > 0 &&
            hb_unicode_compose(hb_unicode_funcs_get_default(), base, character, &composed) &&
            ul_font_covers(font, composed))
            base = composed;
        else if (!ul_font_covers(font, character) &&
                 !u_hasBinaryProperty((UChar32)character, UCHAR_DEFAULT_IGNORABLE_CODE_POINT))
            return character;
    }
    return 0;
}

static unlost_font *font_for_all(const unlost_text_desc *desc, ul_installed *installed, cluster of)
{
    const uint32_t lacking = first_lacking(desc->font, of);
    if (!lacking)
        return desc->font;
    for (size_t i = 0; i < UNLOST_MAX_FALLBACK_FONTS && desc->fallbacks[i]; i++)
        if (!first_lacking(desc->fallbacks[i], of))
            return desc->fallbacks[i];
    /* HarfBuzz makes spaces up, and a private character means something else in each font. */
    if (desc->no_installed_fonts || is_in(lacking, U_GC_ZS_MASK | U_GC_CC_MASK | U_GC_CO_MASK))
        return NULL;
    unlost_font *font = ul_installed_font(installed, desc->font, lacking);
    return font && !first_lacking(font, of) ? font : NULL;
}

void ul_choose_fonts(const unlost_text_desc *desc, ul_installed *installed,
                     const uint32_t *characters, size_t count, unlost_font **fonts)
{
    for (size_t start = 0, end; start < count; start = end) {
        end = start + 1;
        while (end < count && is_in(characters[end], U_GC_M_MASK | U_GC_CF_MASK))
            end++;
        unlost_font *font =
            font_for_all(desc, installed, (cluster){characters + start, end - start});
        if (!font && end > start + 1)
            font = font_for_all(desc, installed, (cluster){characters + start, 1});
        for (size_t i = start; i < end; i++)
            fonts[i] = font ? font : desc->font;
    }
}
