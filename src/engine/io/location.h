#pragma once

#include <stdbool.h>

/* True if `location` starts with a scheme and "://". Anything else is a path. */
bool ul_is_url(const char *location);
