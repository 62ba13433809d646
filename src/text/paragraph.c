#include "text/paragraph.h"

#include <stdlib.h>
#include <string.h>

#include "text/fallback.h"

enum {
    LONGEST_RUN = 1 << 16 /* HarfBuzz gives up on far longer ones. */
};

static bool is_shared(hb_script_t script)
{
    return script == HB_SCRIPT_COMMON || script == HB_SCRIPT_INHERITED ||
           script == HB_SCRIPT_UNKNOWN;
}

/* Digits, spaces and punctuation take the script before them, or else the paragraph's first. */
static void find_scripts(const ul_paragraph *paragraph)
{
    hb_unicode_funcs_t *unicode = hb_unicode_funcs_get_default();
    hb_script_t script = HB_SCRIPT_COMMON;
    for (size_t i = 0; i < paragraph->length && is_shared(script); i++)
        script = hb_unicode_script(unicode, paragraph->characters[i]);

    for (size_t i = 0; i < paragraph->length; i++) {
        const hb_script_t own = hb_unicode_script(unicode, paragraph->characters[i]);
        paragraph->scripts[i] = script = is_shared(own) ? script : own;
    }
}

/* The first half of Unicode's bidirectional algorithm. The second is done for each line. */
static bool find_levels(ul_paragraph *paragraph)
{
    const FriBidiStrIndex length = (FriBidiStrIndex)paragraph->length;
    FriBidiBracketType *brackets = calloc(paragraph->length, sizeof *brackets);
    if (!brackets)
        return false;
    fribidi_get_bidi_types(paragraph->characters, length, paragraph->types);
    fribidi_get_bracket_types(paragraph->characters, length, paragraph->types, brackets);
    const bool found = fribidi_get_par_embedding_levels_ex(
        paragraph->types, brackets, length, &paragraph->direction, paragraph->levels);
    free(brackets);
    return found;
}

bool ul_paragraph_open(ul_paragraph *paragraph, const unlost_text_desc *desc,
                       ul_installed *installed, uint32_t *characters, size_t length)
{
    *paragraph =
        (ul_paragraph){.characters = characters, .length = length, .direction = FRIBIDI_PAR_ON};
    if (length == 0)
        return true;
    if (!(paragraph->fonts = (unlost_font **)calloc(length, sizeof(unlost_font *))) ||
        !(paragraph->scripts = calloc(length, sizeof *paragraph->scripts)) ||
        !(paragraph->types = calloc(length, sizeof *paragraph->types)) ||
        !(paragraph->levels = calloc(length, sizeof *paragraph->levels)))
        return false;
    ul_choose_fonts(desc, installed, characters, length, paragraph->fonts);
    find_scripts(paragraph);
    return find_levels(paragraph);
}

void ul_paragraph_close(ul_paragraph *paragraph)
{
    free((void *)paragraph->fonts);
    free(paragraph->scripts);
    free(paragraph->types);
    free(paragraph->levels);
}

/* `levels` are those of the line that begins at `first`. */
static bool joins_next(const ul_paragraph *of, size_t first, const FriBidiLevel *levels, size_t i)
{
    const size_t at = first + i;
    return (at + 1) % LONGEST_RUN != 0 && of->characters[at] != '\t' &&
           of->characters[at + 1] != '\t' && levels[i] == levels[i + 1] &&
           of->fonts[at] == of->fonts[at + 1] && of->scripts[at] == of->scripts[at + 1];
}

bool ul_each_run(const ul_paragraph *paragraph, size_t start, size_t end,
                 bool (*visit)(const ul_run *run, void *userdata), void *userdata)
{
    const size_t length = end - start;
    if (length == 0)
        return true;
    FriBidiLevel *levels = malloc(length * sizeof *levels); /* A copy, which FriBidi changes. */
    FriBidiStrIndex *order = calloc(length, sizeof *order);
    bool ok = levels && order;
    if (ok) {
        memcpy(levels, paragraph->levels + start, length * sizeof *levels);
        for (size_t i = 0; i < length; i++)
            order[i] = (FriBidiStrIndex)i;
        ok = fribidi_reorder_line(0, paragraph->types + start, (FriBidiStrIndex)length, 0,
                                  paragraph->direction, levels, NULL, order);
    }

    /* The leftmost character that is left belongs to the next run, which is contiguous both in the
     * string and on the screen. */
    for (size_t done = 0; ok && done < length;) {
        const size_t seed = (size_t)order[done];
        if (seed >= length)
            abort(); /* FriBidi only permutes. */
        size_t first = seed, last = seed;
        while (first > 0 && joins_next(paragraph, start, levels, first - 1))
            first--;
        while (last + 1 < length && joins_next(paragraph, start, levels, last))
            last++;
        const ul_run run = {start + first, last + 1 - first, paragraph->fonts[start + seed],
                            paragraph->scripts[start + seed], levels[seed] & 1};
        ok = visit(&run, userdata);
        done += run.length;
    }
    free(order);
    free(levels);
    return ok;
}
