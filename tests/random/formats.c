#include "formats.h"

#include "support/test.h"

#define FORMAT(name, bytes, traits) {#name, WGPUTextureFormat_##name, bytes, traits}

enum {
    COPIES = UPLOADS | DOWNLOADS,
    TARGET = RENDERS | MULTISAMPLES,
};

static const format formats[] = {
    FORMAT(RGBA8Unorm, 4, FLOAT | FILTERS | TARGET | COPIES | STORES),
    FORMAT(R8Unorm, 1, FLOAT | FILTERS | TARGET | COPIES),
    FORMAT(BGRA8UnormSrgb, 4, FLOAT | FILTERS | TARGET | COPIES),
    FORMAT(RGBA16Float, 8, FLOAT | FILTERS | TARGET | COPIES),
    FORMAT(RG8Snorm, 2, FLOAT | FILTERS | COPIES),
    FORMAT(R16Uint, 2, UINT | TARGET | COPIES),
    FORMAT(R32Uint, 4, UINT | RENDERS | COPIES | STORES),
    FORMAT(RGBA32Uint, 16, UINT | RENDERS | COPIES),
    FORMAT(BC1RGBAUnorm, 8, FLOAT | FILTERS | COMPRESSED | COPIES),
    FORMAT(Depth16Unorm, 2, DEPTH | TARGET | COPIES),
    FORMAT(Depth32Float, 4, DEPTH | TARGET | DOWNLOADS),
    FORMAT(Depth24Plus, 0, DEPTH | TARGET),
    FORMAT(Depth24PlusStencil8, 0, DEPTH | STENCIL | TARGET | COPIES),
    FORMAT(Depth32FloatStencil8, 4, DEPTH | STENCIL | TARGET | COPIES),
    FORMAT(Stencil8, 0, STENCIL | TARGET | COPIES),
};

format_set formats_with(unsigned all, unsigned none)
{
    format_set set = 0;
    for (unsigned i = 0; i < TEST_COUNT(formats); i++)
        if ((formats[i].traits & all) == all && !(formats[i].traits & none))
            set |= 1U << i;
    return set;
}

format_set only_format(WGPUTextureFormat id)
{
    for (unsigned i = 0; i < TEST_COUNT(formats); i++)
        if (formats[i].id == id)
            return 1U << i;
    return 0;
}

const format *choose_format(dice *d, format_set set, format_set preferred)
{
    if (set & preferred)
        set &= preferred;
    const format *chosen = formats;
    for (unsigned i = 0, seen = 0; i < TEST_COUNT(formats); i++)
        if ((set >> i & 1) && prefer(d, &seen))
            chosen = &formats[i];
    return chosen;
}
