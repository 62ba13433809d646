#include "common/notice.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool (*_Atomic diverted_to)(const char *text);

void ul_notice_divert(bool (*take)(const char *text))
{
    diverted_to = take;
}

void ul_notice(const char *format, ...)
{
    const int saved_errno = errno;
    char line[4096] = "unlost: "; /* A pipe takes this much without interleaving. */
    size_t length = strlen(line);

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);

    bool (*take)(const char *) = diverted_to;
    if (!take || !take(line + length)) {
        length = strlen(line);
        line[length++] = '\n';
        (void)TEMP_FAILURE_RETRY(write(STDERR_FILENO, line, length));
    }
    errno = saved_errno;
}
