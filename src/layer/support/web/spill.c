/* A page has no disk, so no extent is ever handed out. */
#include "layer/support/spill.h"

#include <errno.h>

bool ul_spill_take(ul_spill *spill, uint64_t size, uint64_t *offset)
{
    (void)spill, (void)size, (void)offset;
    errno = ENOSPC;
    return false;
}

void ul_spill_give_back(ul_spill *spill, uint64_t offset, uint64_t size)
{
    (void)spill, (void)offset, (void)size;
}

bool ul_spill_write(const ul_spill *spill, uint64_t offset, const void *data, size_t size)
{
    (void)spill, (void)offset, (void)data, (void)size;
    return false;
}

bool ul_spill_read(const ul_spill *spill, uint64_t offset, void *data, size_t size)
{
    (void)spill, (void)offset, (void)data, (void)size;
    return false;
}

void ul_spill_close(ul_spill *spill)
{
    (void)spill;
}
