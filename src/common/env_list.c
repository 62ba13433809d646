#include "common/env_list.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Writes each entry with `mark` behind it. */
static bool write_list(FILE *stream, const char *old, char mark, const char *item, ul_list_end end)
{
    if (end == UL_FIRST)
        fprintf(stream, "%s%c", item, mark);
    while (old) {
        const char *stop = strchrnul(old, mark);
        const size_t length = (size_t)(stop - old);
        if (length != strlen(item) || memcmp(old, item, length) != 0)
            fprintf(stream, "%.*s%c", (int)length, old, mark);
        old = *stop ? stop + 1 : NULL;
    }
    if (end == UL_LAST)
        fprintf(stream, "%s%c", item, mark);
    return !ferror(stream);
}

bool ul_env_list_put(const char *variable, char mark, const char *item, ul_list_end end)
{
    if (strchr(item, mark)) {
        errno = EINVAL;
        return false;
    }
    const char *old = getenv(variable);
    if (!old || !*old)
        return setenv(variable, item, 1) == 0;

    char *list = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&list, &length);
    if (!stream)
        return false;
    bool done = write_list(stream, old, mark, item, end);
    done = fclose(stream) == 0 && done && list;
    if (done) {
        list[length - 1] = '\0';
        done = strcmp(list, old) == 0 || setenv(variable, list, 1) == 0;
    }
    free(list);
    return done;
}
