#include "layer/support/spill.h"

#include "layer/support/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    BLOCK = 4096
};

typedef struct gap {
    uint64_t offset, size;
} gap;

static bool open_file(ul_spill *spill)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/unlost-XXXXXX", spill->folder) >= (int)sizeof path) {
        errno = ENAMETOOLONG;
        return false;
    }
    spill->file = mkostemp(path, O_CLOEXEC);
    if (spill->file < 0)
        return false;
    unlink(path);
    spill->open = true;
    return true;
}

static bool extend(ul_spill *spill, uint64_t size)
{
    /* Passing this limit would raise a fatal signal, not an error. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && spill->end + size > limit.rlim_cur) {
        errno = EFBIG;
        return false;
    }
    if (ftruncate(spill->file, (off_t)(spill->end + size)) != 0)
        return false;
    spill->end += size;
    return true;
}

static void remove_gap(ul_spill *spill, gap *removed)
{
    const gap *last = &UL_ARRAY_AT(gap, &spill->gaps, --spill->gaps.count);
    memmove(removed, removed + 1, (size_t)(last - removed) * sizeof *removed);
}

bool ul_spill_take(ul_spill *spill, uint64_t size, uint64_t *offset)
{
    size = ul_round_up(size, BLOCK);
    UL_ARRAY_EACH (gap, candidate, &spill->gaps) {
        if (candidate->size < size)
            continue;
        *offset = candidate->offset;
        candidate->offset += size;
        candidate->size -= size;
        if (!candidate->size)
            remove_gap(spill, candidate);
        return true;
    }
    *offset = spill->end;
    return (spill->open || open_file(spill)) && extend(spill, size);
}

void ul_spill_give_back(ul_spill *spill, uint64_t offset, uint64_t size)
{
    size = ul_round_up(size, BLOCK);
    /* An extent that could not be zeroed, or noted, is simply never used again. */
    if (fallocate(spill->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
                  (off_t)size) != 0 ||
        !ul_array_push(&spill->gaps, sizeof(gap)))
        return;

    gap *gaps = spill->gaps.items;
    size_t at = spill->gaps.count - 1;
    for (; at > 0 && gaps[at - 1].offset > offset; at--)
        gaps[at] = gaps[at - 1];
    gaps[at] = (gap){offset, size};

    if (at + 1 < spill->gaps.count && offset + size == gaps[at + 1].offset) {
        gaps[at].size += gaps[at + 1].size;
        remove_gap(spill, &gaps[at + 1]);
    }
    if (at > 0 && gaps[at - 1].offset + gaps[at - 1].size == offset) {
        gaps[at - 1].size += gaps[at].size;
        remove_gap(spill, &gaps[at]);
    }
}

static bool transfer(const ul_spill *spill, uint64_t offset, char *data, size_t size, bool writing)
{
    for (size_t done = 0; done < size;) {
        off_t at = (off_t)(offset + done);
        ssize_t moved = writing ? pwrite(spill->file, data + done, size - done, at)
                                : pread(spill->file, data + done, size - done, at);
        if (moved == 0)
            errno = EIO;
        if (moved > 0)
            done += (size_t)moved;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool ul_spill_write(const ul_spill *spill, uint64_t offset, const void *data, size_t size)
{
    return transfer(spill, offset, (char *)data, size, true);
}

bool ul_spill_read(const ul_spill *spill, uint64_t offset, void *data, size_t size)
{
    return transfer(spill, offset, data, size, false);
}

void ul_spill_close(ul_spill *spill)
{
    if (spill->open)
        close(spill->file);
    ul_array_free(&spill->gaps);
    *spill = (ul_spill){.folder = spill->folder};
}
