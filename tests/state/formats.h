/* Every colour format that lavapipe offers, but NV12: webgpu.h cannot name its planes, so nothing
 * can be written to it or read from it. */
#pragma once

#include "support/abi.h"

typedef enum texel_type {
    UNORM,
    SNORM,
    FLOAT,
    UINT,
    SINT,
    BLOCK, /* Of 4 by 4 texels. */
} texel_type;

typedef struct colour_format {
    const char *name;
    WGPUTextureFormat id;
    uint32_t bytes;
    texel_type type;
} colour_format;

#define FORMAT(name, bytes, type) {#name, WGPUTextureFormat_##name, bytes, type}
#if TEST_ABI == 29
#define NORM16(name, native_name, bytes, type) FORMAT(name, bytes, type)
#else
#define NORM16(name, native_name, bytes, type)                                                     \
    {#name, (WGPUTextureFormat)WGPUNativeTextureFormat_##native_name, bytes, type}
#endif

static const colour_format colour_formats[] = {
    FORMAT(R8Unorm, 1, UNORM),
    FORMAT(R8Snorm, 1, SNORM),
    FORMAT(R8Uint, 1, UINT),
    FORMAT(R8Sint, 1, SINT),
    FORMAT(R16Uint, 2, UINT),
    FORMAT(R16Sint, 2, SINT),
    FORMAT(R16Float, 2, FLOAT),
    FORMAT(RG8Unorm, 2, UNORM),
    FORMAT(RG8Snorm, 2, SNORM),
    FORMAT(RG8Uint, 2, UINT),
    FORMAT(RG8Sint, 2, SINT),
    FORMAT(R32Float, 4, FLOAT),
    FORMAT(R32Uint, 4, UINT),
    FORMAT(R32Sint, 4, SINT),
    FORMAT(RG16Uint, 4, UINT),
    FORMAT(RG16Sint, 4, SINT),
    FORMAT(RG16Float, 4, FLOAT),
    FORMAT(RGBA8Unorm, 4, UNORM),
    FORMAT(RGBA8UnormSrgb, 4, UNORM),
    FORMAT(RGBA8Snorm, 4, SNORM),
    FORMAT(RGBA8Uint, 4, UINT),
    FORMAT(RGBA8Sint, 4, SINT),
    FORMAT(BGRA8Unorm, 4, UNORM),
    FORMAT(BGRA8UnormSrgb, 4, UNORM),
    FORMAT(RGB10A2Uint, 4, UINT),
    FORMAT(RGB10A2Unorm, 4, UNORM),
    FORMAT(RG11B10Ufloat, 4, FLOAT),
    FORMAT(RGB9E5Ufloat, 4, FLOAT),
    FORMAT(RG32Float, 8, FLOAT),
    FORMAT(RG32Uint, 8, UINT),
    FORMAT(RG32Sint, 8, SINT),
    FORMAT(RGBA16Uint, 8, UINT),
    FORMAT(RGBA16Sint, 8, SINT),
    FORMAT(RGBA16Float, 8, FLOAT),
    FORMAT(RGBA32Float, 16, FLOAT),
    FORMAT(RGBA32Uint, 16, UINT),
    FORMAT(RGBA32Sint, 16, SINT),
    FORMAT(BC1RGBAUnorm, 8, BLOCK),
    FORMAT(BC1RGBAUnormSrgb, 8, BLOCK),
    FORMAT(BC2RGBAUnorm, 16, BLOCK),
    FORMAT(BC2RGBAUnormSrgb, 16, BLOCK),
    FORMAT(BC3RGBAUnorm, 16, BLOCK),
    FORMAT(BC3RGBAUnormSrgb, 16, BLOCK),
    FORMAT(BC4RUnorm, 8, BLOCK),
    FORMAT(BC4RSnorm, 8, BLOCK),
    FORMAT(BC5RGUnorm, 16, BLOCK),
    FORMAT(BC5RGSnorm, 16, BLOCK),
    FORMAT(BC6HRGBUfloat, 16, BLOCK),
    FORMAT(BC6HRGBFloat, 16, BLOCK),
    FORMAT(BC7RGBAUnorm, 16, BLOCK),
    FORMAT(BC7RGBAUnormSrgb, 16, BLOCK),
    NORM16(R16Unorm, R16Unorm, 2, UNORM),
    NORM16(RG16Unorm, Rg16Unorm, 4, UNORM),
    NORM16(RGBA16Unorm, Rgba16Unorm, 8, UNORM),
#ifndef TEST_ON_DAWN /* They come with a tier of formats that it denies lavapipe. */
    NORM16(R16Snorm, R16Snorm, 2, SNORM),
    NORM16(RG16Snorm, Rg16Snorm, 4, SNORM),
    NORM16(RGBA16Snorm, Rgba16Snorm, 8, SNORM),
#endif
};
