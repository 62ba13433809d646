/* Uncompressed DDS cube maps. Only the largest level of each face is read. */
#include <ctype.h>

#include "scene/formats/half.h"
#include "scene/formats/sky.h"

/* Offsets in the file. */
enum {
    AT_HEIGHT = 12,
    AT_WIDTH = 16,
    AT_LEVELS = 28,
    AT_PIXEL_FLAGS = 80,
    AT_FOURCC = 84,
    AT_BIT_COUNT = 88,
    AT_RED_MASK = 92,
    AT_CAPS2 = 112,
    AT_DXGI_FORMAT = 128,
    AT_DXGI_FLAGS = 136,
    HEADER_SIZE = 128,
    DX10_HEADER_SIZE = 148
};
enum {
    HAS_FOURCC = 0x4,
    ALL_CUBE_FACES = 0xfe00,
    DXGI_CUBE = 0x4,
    FOURCC_RGBA16F = 113,
    FOURCC_RGBA32F = 116,
    FOURCC_DX10 = 0x30315844
};

typedef struct texel_format {
    uint32_t size; /* 3 or 4: sRGB bytes. 8: halves. 16: floats. */
    bool blue_first;
} texel_format;

static texel_format dxgi_format(ul_reader *reader, uint32_t format)
{
    switch (format) {
    case 2: /* R32G32B32A32_FLOAT */
        return (texel_format){16, false};
    case 10: /* R16G16B16A16_FLOAT */
        return (texel_format){8, false};
    case 28: /* R8G8B8A8_UNORM */
    case 29:
        return (texel_format){4, false};
    case 87: /* B8G8R8A8_UNORM */
    case 91:
        return (texel_format){4, true};
    default:
        ul_refuse_as(reader, UNLOST_ERROR_UNSUPPORTED,
                     "DXGI format %u is not supported; save it as uncompressed RGBA", format);
    }
}

static texel_format legacy_format(ul_reader *reader, unlost_bytes file, uint32_t fourcc)
{
    if (fourcc == FOURCC_RGBA16F || fourcc == FOURCC_RGBA32F)
        return (texel_format){fourcc == FOURCC_RGBA16F ? 8 : 16, false};
    const uint8_t *name = file.data + AT_FOURCC;
    if (fourcc && isalnum(name[0]) && isalnum(name[1]) && isalnum(name[2]) && isalnum(name[3]))
        ul_refuse_as(reader, UNLOST_ERROR_UNSUPPORTED,
                     "format %.4s is not supported; save it as uncompressed RGBA",
                     (const char *)name);

    const uint32_t bits = ul_word_at(reader, file, AT_BIT_COUNT, "the header");
    const uint32_t red = ul_word_at(reader, file, AT_RED_MASK, "the header");
    if (fourcc || (bits != 24 && bits != 32) || (red != 0xff && red != 0xff0000))
        ul_refuse_as(reader, UNLOST_ERROR_UNSUPPORTED,
                     "format %u with %u bits a pixel is not supported; save it as RGBA", fourcc,
                     bits);
    return (texel_format){bits / 8, red != 0xff};
}

static float read_channel(texel_format format, const uint8_t *texel, size_t channel)
{
    if (format.size == 8)
        return ul_radiance_of_half((uint16_t)(texel[2 * channel] | texel[2 * channel + 1] << 8));
    if (format.size == 16) {
        float value;
        memcpy(&value, texel + 4 * channel, sizeof value);
        return ul_clamp_radiance(value);
    }
    const float encoded = (float)texel[format.blue_first ? 2 - channel : channel] / 255;
    return encoded <= 0.04045f ? encoded / 12.92f : powf((encoded + 0.055f) / 1.055f, 2.4f);
}

void ul_parse_dds(ul_reader *reader, unlost_bytes file, void *result)
{
    ul_slice(reader, file, 0, HEADER_SIZE, "the header");
#define FIELD(offset) ul_word_at(reader, file, offset, "the header")
    const uint32_t fourcc = FIELD(AT_PIXEL_FLAGS) & HAS_FOURCC ? FIELD(AT_FOURCC) : 0;
    const bool dx10 = fourcc == FOURCC_DX10;
    if (dx10 ? !(FIELD(AT_DXGI_FLAGS) & DXGI_CUBE)
             : (FIELD(AT_CAPS2) & ALL_CUBE_FACES) != ALL_CUBE_FACES)
        ul_refuse(reader, "not a cube map with all six faces");
    const texel_format format =
        dx10 ? dxgi_format(reader, FIELD(AT_DXGI_FORMAT)) : legacy_format(reader, file, fourcc);

    const uint32_t size = FIELD(AT_WIDTH);
    if (FIELD(AT_HEIGHT) != size)
        ul_refuse(reader, "the faces are not square: %u by %u", size, FIELD(AT_HEIGHT));
    const uint32_t levels = FIELD(AT_LEVELS) ? FIELD(AT_LEVELS) : 1;
    if (levels > ul_check_cube_size(reader, size))
        ul_refuse(reader, "faces of %u pixels cannot have %u levels", size, levels);
#undef FIELD

    size_t face_size = 0;
    for (uint32_t level = 0; level < levels; level++)
        face_size += (size_t)(size >> level) * (size >> level) * format.size;
    const unlost_bytes faces =
        ul_slice(reader, file, dx10 ? DX10_HEADER_SIZE : HEADER_SIZE, 6 * face_size, "the cube");

    const size_t texels = (size_t)size * size;
    float *pixels = UL_TAKE(reader, float, 6 * texels * 3), *out = pixels;
    for (size_t face = 0; face < 6; face++)
        for (size_t i = 0; i < texels; i++)
            for (size_t c = 0; c < 3; c++)
                *out++ = read_channel(format, faces.data + face * face_size + i * format.size, c);

    *(ul_sky *)result = (ul_sky){
        .form = UL_SKY_CUBE, .width = size, .height = size, .pixels = pixels, .left_handed = true};
}
