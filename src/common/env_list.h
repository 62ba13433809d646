/* Environment variables that hold a list. */
#pragma once

#include <stdbool.h>

typedef enum ul_list_end {
    UL_FIRST,
    UL_LAST
} ul_list_end;

/* Moves or adds `item` to one end of a list separated by `mark`, and keeps the other entries as
 * they are. Changes nothing if it is there already. Returns false with errno set; EINVAL if `item`
 * has `mark` in it. */
bool ul_env_list_put(const char *variable, char mark, const char *item, ul_list_end end);
