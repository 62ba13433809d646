#include "layer/backend/formats.h"

static ul_format one_plane(ul_plane plane)
{
    return (ul_format){.block_width = 1, .block_height = 1, .plane_count = 1, .planes = {plane}};
}

static ul_format colour(ul_texel_kind kind, uint8_t bytes)
{
    return one_plane((ul_plane){kind, bytes, .copy_out = true, .copy_in = true});
}

static ul_format compressed(uint8_t width, uint8_t height, uint8_t bytes)
{
    ul_format format = colour(UL_TEXEL_FLOAT, bytes);
    format.block_width = width;
    format.block_height = height;
    return format;
}

/* Kept as 32-bit floats, which hold 24-bit depth exactly. */
static ul_format wide_depth(void)
{
    return one_plane((ul_plane){.kind = UL_TEXEL_DEPTH, .block_bytes = 4});
}

static ul_format with_stencil(ul_format format)
{
    format.planes[format.plane_count++] = (ul_plane){UL_TEXEL_STENCIL, 1, .copy_out = true};
    return format;
}

#define ASTC(width, height)                                                                        \
    case WGPUTextureFormat_ASTC##width##x##height##Unorm:                                          \
    case WGPUTextureFormat_ASTC##width##x##height##UnormSrgb:                                      \
        return compressed(width, height, 16)

ul_format ul_format_of(WGPUTextureFormat format)
{
    switch ((uint32_t)format) {
    case WGPUTextureFormat_R8Unorm:
    case WGPUTextureFormat_R8Snorm:
        return colour(UL_TEXEL_FLOAT, 1);
    case WGPUTextureFormat_R16Float:
    case WGPUTextureFormat_RG8Unorm:
    case WGPUTextureFormat_RG8Snorm:
    case UL_NORM16_FORMAT(R16Unorm, R16Unorm):
    case UL_NORM16_FORMAT(R16Snorm, R16Snorm):
        return colour(UL_TEXEL_FLOAT, 2);
    case WGPUTextureFormat_R32Float:
    case WGPUTextureFormat_RG16Float:
    case WGPUTextureFormat_RGBA8Unorm:
    case WGPUTextureFormat_RGBA8UnormSrgb:
    case WGPUTextureFormat_RGBA8Snorm:
    case WGPUTextureFormat_BGRA8Unorm:
    case WGPUTextureFormat_BGRA8UnormSrgb:
    case WGPUTextureFormat_RGB10A2Unorm:
    case WGPUTextureFormat_RG11B10Ufloat:
    case WGPUTextureFormat_RGB9E5Ufloat:
    case UL_NORM16_FORMAT(RG16Unorm, Rg16Unorm):
    case UL_NORM16_FORMAT(RG16Snorm, Rg16Snorm):
        return colour(UL_TEXEL_FLOAT, 4);
    case WGPUTextureFormat_RG32Float:
    case WGPUTextureFormat_RGBA16Float:
    case UL_NORM16_FORMAT(RGBA16Unorm, Rgba16Unorm):
    case UL_NORM16_FORMAT(RGBA16Snorm, Rgba16Snorm):
        return colour(UL_TEXEL_FLOAT, 8);
    case WGPUTextureFormat_RGBA32Float:
        return colour(UL_TEXEL_FLOAT, 16);
    case WGPUTextureFormat_R8Uint:
        return colour(UL_TEXEL_UINT, 1);
    case WGPUTextureFormat_R16Uint:
    case WGPUTextureFormat_RG8Uint:
        return colour(UL_TEXEL_UINT, 2);
    case WGPUTextureFormat_R32Uint:
    case WGPUTextureFormat_RG16Uint:
    case WGPUTextureFormat_RGBA8Uint:
    case WGPUTextureFormat_RGB10A2Uint:
        return colour(UL_TEXEL_UINT, 4);
    case WGPUTextureFormat_RG32Uint:
    case WGPUTextureFormat_RGBA16Uint:
        return colour(UL_TEXEL_UINT, 8);
    case WGPUTextureFormat_RGBA32Uint:
        return colour(UL_TEXEL_UINT, 16);
    case WGPUTextureFormat_R8Sint:
        return colour(UL_TEXEL_SINT, 1);
    case WGPUTextureFormat_R16Sint:
    case WGPUTextureFormat_RG8Sint:
        return colour(UL_TEXEL_SINT, 2);
    case WGPUTextureFormat_R32Sint:
    case WGPUTextureFormat_RG16Sint:
    case WGPUTextureFormat_RGBA8Sint:
        return colour(UL_TEXEL_SINT, 4);
    case WGPUTextureFormat_RG32Sint:
    case WGPUTextureFormat_RGBA16Sint:
        return colour(UL_TEXEL_SINT, 8);
    case WGPUTextureFormat_RGBA32Sint:
        return colour(UL_TEXEL_SINT, 16);
    case WGPUTextureFormat_BC1RGBAUnorm:
    case WGPUTextureFormat_BC1RGBAUnormSrgb:
    case WGPUTextureFormat_BC4RUnorm:
    case WGPUTextureFormat_BC4RSnorm:
    case WGPUTextureFormat_ETC2RGB8Unorm:
    case WGPUTextureFormat_ETC2RGB8UnormSrgb:
    case WGPUTextureFormat_ETC2RGB8A1Unorm:
    case WGPUTextureFormat_ETC2RGB8A1UnormSrgb:
    case WGPUTextureFormat_EACR11Unorm:
    case WGPUTextureFormat_EACR11Snorm:
        return compressed(4, 4, 8);
    case WGPUTextureFormat_BC2RGBAUnorm:
    case WGPUTextureFormat_BC2RGBAUnormSrgb:
    case WGPUTextureFormat_BC3RGBAUnorm:
    case WGPUTextureFormat_BC3RGBAUnormSrgb:
    case WGPUTextureFormat_BC5RGUnorm:
    case WGPUTextureFormat_BC5RGSnorm:
    case WGPUTextureFormat_BC6HRGBUfloat:
    case WGPUTextureFormat_BC6HRGBFloat:
    case WGPUTextureFormat_BC7RGBAUnorm:
    case WGPUTextureFormat_BC7RGBAUnormSrgb:
    case WGPUTextureFormat_ETC2RGBA8Unorm:
    case WGPUTextureFormat_ETC2RGBA8UnormSrgb:
    case WGPUTextureFormat_EACRG11Unorm:
    case WGPUTextureFormat_EACRG11Snorm:
    case WGPUTextureFormat_ASTC4x4Unorm:
    case WGPUTextureFormat_ASTC4x4UnormSrgb:
        return compressed(4, 4, 16);
        ASTC(5, 4);
        ASTC(5, 5);
        ASTC(6, 5);
        ASTC(6, 6);
        ASTC(8, 5);
        ASTC(8, 6);
        ASTC(8, 8);
        ASTC(10, 5);
        ASTC(10, 6);
        ASTC(10, 8);
        ASTC(10, 10);
        ASTC(12, 10);
        ASTC(12, 12);
    case WGPUTextureFormat_Stencil8:
        return colour(UL_TEXEL_STENCIL, 1);
    case WGPUTextureFormat_Depth16Unorm:
        return colour(UL_TEXEL_DEPTH, 2);
    case WGPUTextureFormat_Depth24Plus:
    case WGPUTextureFormat_Depth32Float:
        return wide_depth();
    case WGPUTextureFormat_Depth24PlusStencil8:
    case WGPUTextureFormat_Depth32FloatStencil8:
        return with_stencil(wide_depth());
    default:
        return (ul_format){.block_width = 1, .block_height = 1};
    }
}

WGPUTextureAspect ul_plane_aspect(const ul_plane *plane)
{
    if (plane->kind == UL_TEXEL_DEPTH)
        return WGPUTextureAspect_DepthOnly;
    return plane->kind == UL_TEXEL_STENCIL ? WGPUTextureAspect_StencilOnly : WGPUTextureAspect_All;
}

uint8_t ul_format_planes(const ul_format *format, WGPUTextureAspect aspect)
{
    bool all = aspect == WGPUTextureAspect_All || aspect == WGPUTextureAspect_Undefined;
    uint8_t planes = 0;
    for (uint8_t i = 0; i < format->plane_count; i++)
        if (all || aspect == ul_plane_aspect(&format->planes[i]))
            planes |= 1U << i;
    return planes;
}
