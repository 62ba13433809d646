#include "text/wrap.h"

#include <stdlib.h>

#include "text/breaks.h"

enum {
    SOFT_HYPHEN = 0xad,
    IDEOGRAPHIC_SPACE = 0x3000
};

static bool is_blank(uint32_t character)
{
    return character == ' ' || character == '\t' || character == IDEOGRAPHIC_SPACE;
}

/* A text must fit the width that its own metrics gave, which were rounded to a float. */
static bool fits(const ul_typesetter *setter, double width)
{
    return width <= setter->desc->wrap_width * (1 + 1e-6);
}

bool ul_wrapper_open(ul_wrapper *wrapper, ul_typesetter *setter)
{
    const ul_paragraph *paragraph = setter->paragraph;
    *wrapper = (ul_wrapper){.setter = setter,
                            .advances = calloc(paragraph->length, sizeof *wrapper->advances)};
    const size_t before = setter->layout.glyphs.count;
    setter->advances = wrapper->advances;
    const bool ok = wrapper->advances && ul_set_line(setter, 0, paragraph->length);
    setter->advances = NULL;
    setter->layout.glyphs.count = before;
    return ok;
}

void ul_wrapper_close(ul_wrapper *wrapper)
{
    free(wrapper->breaks);
    free(wrapper->advances);
}

/* The first character that would pass the edge. Blanks may hang over it. */
static size_t find_overflow(const ul_wrapper *wrapper)
{
    const ul_typesetter *setter = wrapper->setter;
    const ul_paragraph *paragraph = setter->paragraph;
    double x = 0;
    size_t at = wrapper->next;
    for (; at < paragraph->length; at++) {
        const uint32_t character = paragraph->characters[at];
        x = character == '\t' ? ul_next_tab_stop(setter->desc, x) : x + wrapper->advances[at];
        if (!is_blank(character) && !fits(setter, x))
            break;
    }
    return at;
}

/* The best end of the line up to `limit`, or 0 if there is none. */
static size_t last_break(const ul_wrapper *wrapper, size_t limit)
{
    size_t in_word = 0;
    for (size_t at = limit; at > wrapper->next; at--) {
        if (wrapper->breaks[at] == UL_BREAK_BETWEEN_WORDS)
            return at;
        if (wrapper->breaks[at] == UL_BREAK_IN_WORD && !in_word)
            in_word = at;
    }
    return in_word;
}

static size_t first_break(const ul_wrapper *wrapper)
{
    const ul_paragraph *paragraph = wrapper->setter->paragraph;
    size_t at = wrapper->next + 1;
    while (at < paragraph->length &&
           (wrapper->breaks[at] == UL_BREAK_NEVER || is_blank(paragraph->characters[at])))
        at++;
    return at;
}

static size_t without_blanks(const ul_wrapper *wrapper, size_t end)
{
    while (end > wrapper->next && is_blank(wrapper->setter->paragraph->characters[end - 1]))
        end--;
    return end;
}

static bool set_up_to(const ul_wrapper *wrapper, size_t end)
{
    const ul_paragraph *paragraph = wrapper->setter->paragraph;
    uint32_t *last = &paragraph->characters[end - 1];
    const uint32_t written = *last;
    if (written == SOFT_HYPHEN && end < paragraph->length)
        *last = '-';
    const bool ok = ul_set_line(wrapper->setter, wrapper->next, without_blanks(wrapper, end));
    *last = written;
    return ok;
}

bool ul_wrap_line(ul_wrapper *wrapper)
{
    ul_typesetter *setter = wrapper->setter;
    const ul_paragraph *paragraph = setter->paragraph;
    const size_t before = setter->layout.glyphs.count;
    /* A line may come out wider than its share of the paragraph, by a hyphen or a lost kerning. */
    for (size_t limit = find_overflow(wrapper);;) {
        const bool all = limit == paragraph->length;
        if (!all && !wrapper->breaks &&
            !(wrapper->breaks = ul_find_breaks(paragraph->characters, paragraph->length)))
            return false;
        const size_t best = all ? limit : last_break(wrapper, limit);
        const size_t end = best ? best : first_break(wrapper);
        if (!set_up_to(wrapper, end))
            return false;
        if (!best || fits(setter, setter->x)) {
            wrapper->next = end;
            return true;
        }
        setter->layout.glyphs.count = before;
        limit = without_blanks(wrapper, end);
        for (double width = setter->x; limit > wrapper->next && !fits(setter, width);)
            width -= wrapper->advances[--limit];
    }
}
