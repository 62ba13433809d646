#include "text/runs.h"

#include <fribidi.h>
#include <stdlib.h>

typedef struct traits {
    unlost_font *font;
    hb_script_t script;
} traits;

static bool covers(const unlost_font *font, uint32_t character)
{
    hb_codepoint_t glyph;
    return hb_font_get_nominal_glyph(font->hb, character, &glyph);
}

static unlost_font *font_for(const unlost_text_desc *desc, uint32_t character)
{
    if (covers(desc->font, character))
        return desc->font;
    for (size_t i = 0; i < UNLOST_MAX_FALLBACK_FONTS && desc->fallbacks[i]; i++)
        if (covers(desc->fallbacks[i], character))
            return desc->fallbacks[i];
    return desc->font;
}

static bool is_shared(hb_script_t script)
{
    return script == HB_SCRIPT_COMMON || script == HB_SCRIPT_INHERITED ||
           script == HB_SCRIPT_UNKNOWN;
}

/* Marks and joiners shape only in the font of the character before them. */
static bool attaches(hb_unicode_general_category_t category)
{
    return category == HB_UNICODE_GENERAL_CATEGORY_NON_SPACING_MARK ||
           category == HB_UNICODE_GENERAL_CATEGORY_SPACING_MARK ||
           category == HB_UNICODE_GENERAL_CATEGORY_ENCLOSING_MARK ||
           category == HB_UNICODE_GENERAL_CATEGORY_FORMAT;
}

/* Digits, spaces and punctuation take the script before them, or else the line's first. */
static void find_traits(const unlost_text_desc *desc, const uint32_t *line, size_t length,
                        traits *out)
{
    hb_unicode_funcs_t *unicode = hb_unicode_funcs_get_default();
    hb_script_t script = HB_SCRIPT_COMMON;
    for (size_t i = 0; i < length && is_shared(script); i++)
        script = hb_unicode_script(unicode, line[i]);

    for (size_t i = 0; i < length; i++) {
        const hb_script_t own = hb_unicode_script(unicode, line[i]);
        if (!is_shared(own))
            script = own;
        const bool attached = i > 0 && attaches(hb_unicode_general_category(unicode, line[i]));
        out[i] = (traits){attached ? out[i - 1].font : font_for(desc, line[i]), script};
    }
}

/* Unicode's bidirectional algorithm. `order` gets the characters' indices from left to right. */
static bool reorder(const uint32_t *line, FriBidiStrIndex length, FriBidiLevel *levels,
                    FriBidiStrIndex *order)
{
    FriBidiCharType *types = calloc((size_t)length, sizeof *types);
    FriBidiBracketType *brackets = calloc((size_t)length, sizeof *brackets);
    bool ok = types && brackets;
    if (ok) {
        for (FriBidiStrIndex i = 0; i < length; i++)
            order[i] = i;
        FriBidiParType direction = FRIBIDI_PAR_ON;
        fribidi_get_bidi_types(line, length, types);
        fribidi_get_bracket_types(line, length, types, brackets);
        ok = fribidi_get_par_embedding_levels_ex(types, brackets, length, &direction, levels) &&
             fribidi_reorder_line(0, types, length, 0, direction, levels, NULL, order);
    }
    free(brackets);
    free(types);
    return ok;
}

static bool joins_next(const uint32_t *line, const traits *of, const FriBidiLevel *levels, size_t i)
{
    return line[i] != '\t' && line[i + 1] != '\t' && levels[i] == levels[i + 1] &&
           of[i].font == of[i + 1].font && of[i].script == of[i + 1].script;
}

bool ul_each_run(const unlost_text_desc *desc, const uint32_t *line, size_t length,
                 bool (*visit)(const ul_run *run, void *userdata), void *userdata)
{
    if (length == 0)
        return true;
    traits *of = calloc(length, sizeof *of);
    FriBidiLevel *levels = calloc(length, sizeof *levels);
    FriBidiStrIndex *order = calloc(length, sizeof *order);
    bool ok = of && levels && order && reorder(line, (FriBidiStrIndex)length, levels, order);
    if (ok)
        find_traits(desc, line, length, of);

    /* The leftmost character that is left belongs to the next run, which is contiguous both in the
     * string and on the screen. */
    for (size_t done = 0; ok && done < length;) {
        const size_t seed = (size_t)order[done];
        if (seed >= length)
            abort(); /* FriBidi only permutes. */
        size_t start = seed, end = seed + 1;
        while (start > 0 && joins_next(line, of, levels, start - 1))
            start--;
        while (end < length && joins_next(line, of, levels, end - 1))
            end++;
        const ul_run run = {start, end - start, of[seed].font, of[seed].script, levels[seed] & 1};
        ok = visit(&run, userdata);
        done += run.length;
    }
    free(order);
    free(levels);
    free(of);
    return ok;
}
