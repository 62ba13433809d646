#include "common/memory_limit.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* The number at `index` in the file's first line. UINT64_MAX if there is none, as for "max". */
static uint64_t read_number(const char *path, int index)
{
    char line[256] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return UINT64_MAX;
    char *rest = fgets(line, sizeof line, file);
    (void)fclose(file);
    uint64_t number = UINT64_MAX;
    for (int i = 0; rest && i <= index; i++) {
        const char *start = rest;
        number = strtoull(start, &rest, 10);
        if (rest == start)
            return UINT64_MAX;
    }
    return number;
}

/* A container may see only its own cgroup, as the root, so every ancestor is tried. */
static uint64_t limit_along(const char *root, const char *hierarchy, const char *group,
                            const char *name)
{
    uint64_t limit = UINT64_MAX;
    for (int length = (int)strlen(group); length >= 0; length--) {
        char path[PATH_MAX];
        if ((group[length] == '/' || !group[length]) &&
            snprintf(path, sizeof path, "%s%s%.*s/%s", root, hierarchy, length, group, name) <
                (int)sizeof path)
            limit = least(limit, read_number(path, 0));
    }
    return limit;
}

uint64_t ul_cgroup_limit(const char *membership, const char *root)
{
    uint64_t limit = UINT64_MAX;
    FILE *file = fopen(membership, "re");
    if (!file)
        return limit;
    /* Each line is "number:controllers:path", with no controllers in version 2. */
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *rest = line;
        char *group = strsep(&rest, "\n");
        (void)strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (group && !*controllers)
            limit = least(limit, least(limit_along(root, "", group, "memory.max"),
                                       limit_along(root, "", group, "memory.high")));
        else if (group && strstr(controllers, "memory"))
            limit = least(limit, limit_along(root, "/memory", group, "memory.limit_in_bytes"));
    }
    (void)fclose(file);
    return limit;
}

static uint64_t own_limit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur
                                                                               : UINT64_MAX;
}

uint64_t ul_memory_limit(void)
{
    const uint64_t ram = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return least(least(ram, ul_cgroup_limit("/proc/self/cgroup", "/sys/fs/cgroup")),
                 least(own_limit(RLIMIT_AS), own_limit(RLIMIT_DATA)));
}

static bool leaves_half(int resource, int field_of_statm, uint64_t size)
{
    const uint64_t limit = own_limit(resource);
    const uint64_t pages =
        limit == UINT64_MAX ? UINT64_MAX : read_number("/proc/self/statm", field_of_statm);
    return pages == UINT64_MAX || (pages * (uint64_t)sysconf(_SC_PAGESIZE)) + size <= limit / 2;
}

bool ul_may_map(uint64_t size)
{
    return leaves_half(RLIMIT_AS, 0, size) && leaves_half(RLIMIT_DATA, 5, size);
}
