#pragma once

#include <stdbool.h>

/* Prints "unlost: ", the text and a newline to stderr, in one write. */
__attribute__((format(printf, 1, 2))) void ul_notice(const char *format, ...);

/* Offers the text of this library's later notices to `take`, and prints only those that it refuses.
 * It is called under whatever locks ul_notice is. NULL ends that. Not in a browser. */
void ul_notice_divert(bool (*take)(const char *text));
