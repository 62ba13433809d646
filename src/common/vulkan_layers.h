/* Switches our Vulkan layers on through the loader's variables, keeping the user's own. */
#pragma once

#include <stdbool.h>

/* `folder` holds the layer's library and manifest. The guard goes first, nearest the program, and
 * the injector last. Each leaves the environment untouched if it is already right, and returns
 * false, with errno set, if the layer's files are missing or the environment cannot grow. */
bool ul_enable_guard(const char *folder);
bool ul_enable_injector(const char *folder);
