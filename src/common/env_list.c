#include "common/env_list.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static char *append(char *cursor, const char *entry, size_t length)
{
    cursor = mempcpy(cursor, entry, length);
    *cursor++ = ':';
    return cursor;
}

bool ul_env_list_put(const char *variable, const char *item, ul_list_end end)
{
    if (strchr(item, ':')) {
        errno = EINVAL;
        return false;
    }
    const char *old = getenv(variable);
    if (!old || !*old)
        return setenv(variable, item, 1) == 0;

    const size_t item_length = strlen(item);
    char *list = malloc(strlen(old) + item_length + 2);
    if (!list)
        return false;

    char *cursor = end == UL_FIRST ? append(list, item, item_length) : list;
    for (const char *entry = old; entry;) {
        const size_t length = strcspn(entry, ":");
        if (length != item_length || memcmp(entry, item, length) != 0)
            cursor = append(cursor, entry, length);
        entry = entry[length] ? entry + length + 1 : NULL;
    }
    if (end == UL_LAST)
        cursor = append(cursor, item, item_length);
    cursor[-1] = '\0';

    const bool done = strcmp(list, old) == 0 || setenv(variable, list, 1) == 0;
    free(list);
    return done;
}
