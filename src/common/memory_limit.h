/* How much memory this process may use. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The least of the machine's RAM, the limits of the process's cgroups, and its own limits on
 * address space and data. */
uint64_t ul_memory_limit(void);

/* The least limit of the cgroups that the file `membership` lists, and of their ancestors, in the
 * hierarchies under `root`. UINT64_MAX if there is none. */
uint64_t ul_cgroup_limit(const char *membership, const char *root);

/* Whether mapping `size` more bytes would leave the program half of its limits on address space and
 * data. A driver may take much of both, and at any time. */
bool ul_may_map(uint64_t size);
