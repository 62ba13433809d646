#include "text/breaks.h"

#include <stdlib.h>
#include <unicode/ubrk.h>
#include <unicode/ustring.h>
#include <unicode/utf16.h>

static bool mark(UBreakIteratorType type, const UChar *utf16, int32_t units, ul_break kind,
                 uint8_t *breaks)
{
    UErrorCode status = U_ZERO_ERROR;
    UBreakIterator *iterator = ubrk_open(type, "", utf16, units, &status);
    if (U_FAILURE(status))
        return false;
    size_t character = 0;
    for (int32_t unit = 0, boundary; (boundary = ubrk_next(iterator)) != UBRK_DONE;) {
        for (; unit < boundary; unit++)
            character += !U16_IS_TRAIL(utf16[unit]);
        breaks[character] = (uint8_t)kind;
    }
    ubrk_close(iterator);
    return true;
}

uint8_t *ul_find_breaks(const uint32_t *characters, size_t count)
{
    uint8_t *breaks = calloc(count + 1, 1);
    UChar *utf16 = calloc(2 * count + 1, sizeof *utf16);
    UErrorCode status = breaks && utf16 ? U_ZERO_ERROR : U_MEMORY_ALLOCATION_ERROR;
    int32_t units = 0;
    u_strFromUTF32(utf16, (int32_t)(2 * count + 1), &units, (const UChar32 *)characters,
                   (int32_t)count, &status);
    if (!breaks || !utf16 || U_FAILURE(status) ||
        !mark(UBRK_CHARACTER, utf16, units, UL_BREAK_IN_WORD, breaks) ||
        !mark(UBRK_LINE, utf16, units, UL_BREAK_BETWEEN_WORDS, breaks)) {
        free(breaks);
        breaks = NULL;
    }
    free(utf16);
    return breaks;
}
