#include "cli/phrase.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

ul_phrase ul_phrase_format(const char *format, ...)
{
    ul_phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

ul_phrase ul_ending_of(int status)
{
    if (WIFEXITED(status))
        return ul_phrase_format("exit status %d", WEXITSTATUS(status));
    return ul_phrase_format("killed by signal %d (%s)", WTERMSIG(status),
                            strsignal(WTERMSIG(status)));
}
