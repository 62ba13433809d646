/* Environment variables that hold a colon-separated list. */
#pragma once

#include <stdbool.h>

typedef enum ul_list_end {
    UL_FIRST,
    UL_LAST
} ul_list_end;

/* Moves or adds `item` to one end of the list, and keeps the other entries as they are. Changes
 * nothing if it is there already. Returns false with errno set; EINVAL if `item` has a colon. */
bool ul_env_list_put(const char *variable, const char *item, ul_list_end end);
