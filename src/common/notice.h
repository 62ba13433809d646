#pragma once

/* Prints "unlost: ", the text and a newline to stderr, in one write. */
__attribute__((format(printf, 1, 2))) void ul_notice(const char *format, ...);
