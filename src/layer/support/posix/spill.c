#include "layer/support/spill.h"

#include "layer/support/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    BLOCK = 4096
};

static bool open_in(ul_spill *spill, const char *folder)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/unlost-XXXXXX", folder) >= (int)sizeof path) {
        errno = ENAMETOOLONG;
        return false;
    }
    const int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        return false;
    unlink(path);
    spill->file = file;
    /* In place of a closed standard stream, it would get whatever anyone prints. */
    if (file <= STDERR_FILENO) {
        spill->file = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(file);
        spill->has_stale_gaps = spill->file >= 0 && ftruncate(spill->file, 0) != 0;
    }
    spill->process = getpid();
    return spill->open = spill->file >= 0;
}

/* A file in RAM would only hide its bytes from the budget. */
static bool open_on_disk(ul_spill *spill, const char *folder, const char *below)
{
    struct statfs about;
    if (!folder || !*folder || asprintf(&spill->chosen, "%s%s", folder, below) < 0) {
        spill->chosen = NULL;
        return false;
    }
    if (statfs(spill->chosen, &about) == 0 && about.f_type != TMPFS_MAGIC &&
        about.f_type != RAMFS_MAGIC && open_in(spill, spill->chosen))
        return true;
    free(spill->chosen);
    spill->chosen = NULL;
    return false;
}

static bool open_file(ul_spill *spill)
{
    if (*spill->folder)
        return open_in(spill, spill->folder);
    if (open_on_disk(spill, getenv("TMPDIR"), "") || open_on_disk(spill, "/var/tmp", "") ||
        open_on_disk(spill, getenv("XDG_CACHE_HOME"), "") ||
        open_on_disk(spill, getenv("HOME"), "/.cache") || open_on_disk(spill, "/tmp", ""))
        return true;
    errno = ENOENT;
    return false;
}

static bool is_ours(const ul_spill *spill)
{
    if (spill->process != getpid())
        errno = EBADF;
    return spill->process == getpid();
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

static bool write_zeros(const ul_spill *spill, uint64_t offset, uint64_t size)
{
    static char zeros[16 * BLOCK];
    bool written = true;
    for (uint64_t done = 0; written && done < size; done += sizeof zeros)
        written = ul_spill_write(spill, offset + done, zeros, ul_min(size - done, sizeof zeros));
    return written;
}

bool ul_spill_take(ul_spill *spill, uint64_t size, uint64_t *offset)
{
    if ((!spill->open && !open_file(spill)) || !is_ours(spill))
        return false;
    const uint64_t end = spill->extents.end;
    size = ul_round_up(size, BLOCK);
    *offset = ul_extents_take(&spill->extents, size);
    if (*offset < end ? !spill->has_stale_gaps || write_zeros(spill, *offset, size) : resize(spill))
        return true;
    const int error = errno;
    ul_extents_give_back(&spill->extents, *offset, size);
    errno = error;
    return false;
}

void ul_spill_give_back(ul_spill *spill, uint64_t offset, uint64_t size)
{
    if (!is_ours(spill))
        return;
    size = ul_round_up(size, BLOCK);
    if (offset + size < spill->extents.end) {
        spill->has_stale_gaps |= fallocate(spill->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                                           (off_t)offset, (off_t)size) != 0;
    } else if (ftruncate(spill->file, (off_t)offset) != 0) {
        return; /* What lies past the end must read as zeros, so this is never used again. */
    }
    const uint64_t end = spill->extents.end;
    ul_extents_give_back(&spill->extents, offset, size);
    /* A gap before it has gone too. */
    if (spill->extents.end < ul_min(end, offset) && !resize(spill))
        spill->extents.end = offset;
}

static bool transfer(const ul_spill *spill, uint64_t offset, char *data, size_t size, bool writing)
{
    if (!is_ours(spill))
        return false;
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
    free(spill->chosen);
    *spill = (ul_spill){.folder = spill->folder};
}
