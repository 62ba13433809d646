/* Words for people, passed by value. */
#pragma once

typedef struct ul_phrase {
    char text[1024];
} ul_phrase;

/* What does not fit is cut off. */
__attribute__((format(printf, 1, 2))) ul_phrase ul_phrase_format(const char *format, ...);

/* "exit status 1" or "killed by signal 6 (Aborted)", for a status from waitpid. */
ul_phrase ul_ending_of(int status);
