/* Telling our Dawn from any other library. Its ABI may change with any commit. */
#include "layer/backend/native/library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    COMMIT_BYTES = 20
};

#define REMEDY "build unlost with that one as WGPU_ROOT"

/* What a Dawn says that was not built in a git checkout. */
static const char NO_COMMIT[] = "0000000000000000000000000000000000000000";

const ul_backend_names ul_backend_is = {
    .name = "Dawn", .file = "libwebgpu_dawn.so", .folder = "dawn"};

static bool is_our_commit(const uint8_t *commit, char *why, size_t size)
{
    char digits[2 * COMMIT_BYTES + 1];
    for (size_t i = 0; i < COMMIT_BYTES; i++)
        (void)snprintf(digits + 2 * i, 3, "%02x", commit[i]);
    (void)snprintf(why, size, "is Dawn %.10s, but this build of unlost is for Dawn %.10s; " REMEDY,
                   strcmp(digits, NO_COMMIT) ? digits : "(unnamed)",
                   strcmp(UL_DAWN_COMMIT, NO_COMMIT) ? UL_DAWN_COMMIT : "(unnamed)");
    return strcmp(digits, UL_DAWN_COMMIT) == 0;
}

static bool streams_match(FILE *first, FILE *second)
{
    char a[8192], b[sizeof a];
    for (;;) {
        size_t size = fread(a, 1, sizeof a, first);
        if (fread(b, 1, sizeof b, second) != size || memcmp(a, b, size) != 0)
            return false;
        if (size < sizeof a)
            return !ferror(first) && !ferror(second);
    }
}

static bool files_match(const char *path, const char *other)
{
    struct stat a, b;
    if (stat(path, &a) != 0 || stat(other, &b) != 0 || a.st_size != b.st_size)
        return false;
    if (a.st_dev == b.st_dev && a.st_ino == b.st_ino)
        return true;
    FILE *first = fopen(path, "rbe"), *second = fopen(other, "rbe");
    bool match = first && second && streams_match(first, second);
    if (first)
        (void)fclose(first);
    if (second)
        (void)fclose(second);
    return match;
}

bool ul_backend_fits(void *library, const char *path, const char *ours, char *why, size_t size)
{
    const uint8_t *(*commit)(void) =
        (const uint8_t *(*)(void))dlsym(library, UL_DAWN_VERSION_SYMBOL);
    if (!commit) {
        (void)snprintf(why, size,
                       "is not Dawn, which this build of unlost is for; name that "
                       "library with UNLOST_BACKEND");
        return false;
    }
    if (!is_our_commit(commit(), why, size))
        return false;
    (void)snprintf(why, size,
                   "is a Dawn that names no commit, and not the very file that this "
                   "build of unlost is for; " REMEDY);
    return strcmp(UL_DAWN_COMMIT, NO_COMMIT) != 0 || files_match(path, ours);
}

bool ul_linked_backend_fits(const void *version, char *why, size_t size)
{
    return is_our_commit(version, why, size);
}
