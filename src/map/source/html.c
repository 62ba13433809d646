#include "map/source/html.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

static const char *const entities[][2] = {
    {"&copy;", "©"}, {"&#169;", "©"}, {"&#xa9;", "©"},  {"&#xA9;", "©"},  {"&reg;", "®"},
    {"&amp;", "&"},  {"&lt;", "<"},   {"&gt;", ">"},    {"&quot;", "\""}, {"&#39;", "'"},
    {"&apos;", "'"}, {"&nbsp;", " "}, {"&ndash;", "–"}, {"&mdash;", "—"}, {"&middot;", "·"},
};

typedef struct piece {
    const char *text;
    size_t length, consumed;
} piece;

static piece next_piece(const char *html)
{
    const unsigned char first = (unsigned char)html[0];
    if (first == '<' && (html[1] == '/' || isalpha((unsigned char)html[1]))) {
        const size_t length = strcspn(html, ">");
        return (piece){"", 0, length + (html[length] == '>')};
    }
    for (size_t i = 0; first == '&' && i < sizeof entities / sizeof *entities; i++) {
        if (strncmp(html, entities[i][0], strlen(entities[i][0])) == 0)
            return (piece){entities[i][1], strlen(entities[i][1]), strlen(entities[i][0])};
    }
    if (first <= ' ' || first == 0x7f)
        return (piece){" ", 1, 1};
    size_t length = 1;
    while (((unsigned char)html[length] & 0xc0) == 0x80)
        length++;
    return (piece){html, length, length};
}

void ul_html_to_text(const char *html, char *text, size_t size)
{
    size_t used = 0;
    while (*html) {
        const piece next = next_piece(html);
        html += next.consumed;
        if (used + next.length >= size)
            break;
        if (next.text[0] == ' ' && (used == 0 || text[used - 1] == ' '))
            continue;
        memcpy(text + used, next.text, next.length);
        used += next.length;
    }
    text[used > 0 && text[used - 1] == ' ' ? used - 1 : used] = '\0';
}
