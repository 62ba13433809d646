#include "layer/support/spill.h"

#include "layer/support/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    BLOCK = 4096
};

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

static bool resize(const ul_spill *spill)
{
    /* Passing this limit would raise a fatal signal, not an error. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && spill->extents.end > limit.rlim_cur) {
        errno = EFBIG;
        return false;
    }
    return ftruncate(spill->file, (off_t)spill->extents.end) == 0;
}

bool ul_spill_take(ul_spill *spill, uint64_t size, uint64_t *offset)
{
    if (!spill->open && !open_file(spill))
        return false;
    uint64_t end = spill->extents.end;
    *offset = ul_extents_take(&spill->extents, ul_round_up(size, BLOCK));
    if (spill->extents.end == end || resize(spill))
        return true;
    spill->extents.end = end;
    return false;
}

void ul_spill_give_back(ul_spill *spill, uint64_t offset, uint64_t size)
{
    size = ul_round_up(size, BLOCK);
    /* An extent that could not be zeroed is never used again. */
    if (fallocate(spill->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
                  (off_t)size) == 0)
        ul_extents_give_back(&spill->extents, offset, size);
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
    ul_array_free(&spill->extents.gaps);
    *spill = (ul_spill){.folder = spill->folder};
}
