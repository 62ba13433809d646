#pragma once

#include <stddef.h>

/* An attribution's HTML as one line of text: no tags, no control characters, and the entities that
 * credits use spelled out. What does not fit is cut between characters. */
void ul_html_to_text(const char *html, char *text, size_t size);
