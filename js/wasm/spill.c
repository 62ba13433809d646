/* What the layer would spill to a file goes to arrays outside the heap; see src/store.ts. */
#include "layer/support/spill.h"

#include "answers.h"

#include <errno.h>

enum {
    EXTENT_BITS = 40 /* An offset is an extent's number above these, and a position in them. */
};

int JS_IMPORT(js_store_take)(double size);
void JS_IMPORT(js_store_give_back)(int extent);
bool JS_IMPORT(js_store_write)(int extent, double position, const void *from, size_t size);
void JS_IMPORT(js_store_read)(int extent, double position, void *to, size_t size);

static int extent_of(uint64_t offset)
{
    return (int)(offset >> EXTENT_BITS);
}

static double position_of(uint64_t offset)
{
    return (double)(offset & ((UINT64_C(1) << EXTENT_BITS) - 1));
}

bool ul_spill_take(ul_spill *spill, uint64_t size, uint64_t *offset)
{
    (void)spill;
    int extent = js_store_take((double)size);
    *offset = (uint64_t)extent << EXTENT_BITS;
    errno = ENOMEM;
    return extent >= 0;
}

void ul_spill_give_back(ul_spill *spill, uint64_t offset, uint64_t size)
{
    (void)spill, (void)size;
    js_store_give_back(extent_of(offset));
}

bool ul_spill_write(const ul_spill *spill, uint64_t offset, const void *data, size_t size)
{
    (void)spill;
    errno = ENOMEM;
    return js_store_write(extent_of(offset), position_of(offset), data, size);
}

bool ul_spill_read(const ul_spill *spill, uint64_t offset, void *data, size_t size)
{
    (void)spill;
    js_store_read(extent_of(offset), position_of(offset), data, size);
    return true;
}

void ul_spill_close(ul_spill *spill)
{
    (void)spill;
}
