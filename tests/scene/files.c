#include "scene/files.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <webp/encode.h>

static char scratch[] = "scene-test-XXXXXX";

int test_enter_scratch(TEST_UNUSED void **state)
{
    return mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, TEST_UNUSED const struct stat *status,
                        TEST_UNUSED int type, TEST_UNUSED struct FTW *place)
{
    return remove(path);
}

int test_leave_scratch(TEST_UNUSED void **state)
{
    return chdir("..") || nftw(scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static FILE *create(const char *name)
{
    FILE *file = fopen(name, "wb");
    if (!file)
        abort();
    return file;
}

const char *test_write(const char *name, const void *bytes, size_t size)
{
    FILE *file = create(name);
    fwrite(bytes, 1, size, file);
    assert_int_equal(fclose(file), 0);
    return name;
}

unlost_bytes test_read(const char *name)
{
    unlost_bytes bytes;
    unlost_error error;
    assert_ok(unlost_read_file(name, NULL, &bytes, &error), error);
    return bytes;
}

static unlost_image image_of(uint32_t width, uint32_t height, const uint32_t *pixels)
{
    static uint8_t bytes[64 * 64 * 4];
    for (uint32_t i = 0; i < width * height * 4; i++)
        bytes[i] = (uint8_t)(pixels[i / 4] >> (24 - i % 4 * 8));
    return (unlost_image){width, height, bytes};
}

const char *test_write_png(const char *name, uint32_t width, uint32_t height,
                           const uint32_t *pixels)
{
    const unlost_image image = image_of(width, height, pixels);
    unlost_error error;
    assert_ok(unlost_image_write_png(&image, name, &error), error);
    return name;
}

const char *test_write_hdr(const char *name)
{
    FILE *file = create(name);
    fputs("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16 +X 32\n", file);
    for (int y = 0; y < 16; y++) {
        const uint8_t sky[] = {2, 2, 0, 32, 160, 128, 160, 0, 160, 0, 158, 130, 2, 130, 130};
        const uint8_t ground[] = {2, 2, 0, 32, 160, 0, 160, 0, 160, 128, 158, 127, 2, 127, 127};
        fwrite(y < 8 ? sky : ground, 1, sizeof sky, file);
    }
    assert_int_equal(fclose(file), 0);
    return name;
}

static size_t append_face(uint8_t *out, int version, uint32_t size, uint32_t color, bool black_top)
{
    uint32_t pixels[4 * 4];
    for (uint32_t i = 0; i < size * size; i++)
        pixels[i] = black_top && i < size ? 0xff : color;
    unlost_bytes bytes;
    if (version == 1)
        bytes = test_read(test_write_png("face.png", size, size, pixels));
    else
        bytes.size = WebPEncodeLosslessRGBA(image_of(size, size, pixels).pixels, (int)size,
                                            (int)size, 4 * (int)size, &bytes.data);
    memcpy(out, bytes.data, bytes.size);
    (version == 1 ? free : WebPFree)(bytes.data);
    return bytes.size;
}

const char *test_write_env(const char *name, int version, const uint32_t faces[6])
{
    FILE *file = create(name);
    fprintf(file,
            "\x86\x16\x87\x96\xf6\xd6\x96\x36{\"version\":%d,%s\"width\":4,"
            "\"specular\":{\"lodGenerationScale\":0.8,\"mipmaps\":[",
            version, version == 2 ? "\"imageType\":\"image/webp\"," : "");
    uint8_t images[4096];
    size_t size = 0;
    for (unsigned i = 0; i < 18; i++) {
        const size_t length =
            append_face(images + size, version, 4 >> i / 6, faces[i % 6], i == 4 || i == 5);
        fprintf(file, "%s{\"length\":%zu,\"position\":%zu}", i ? "," : "", length, size);
        size += length;
    }
    fwrite("]}}", 1, 4, file);
    fwrite(images, 1, size, file);
    assert_int_equal(fclose(file), 0);
    return name;
}

const char *test_write_dds(const char *name, bool dx10, size_t size, const void *texels)
{
    uint32_t header[37] = {0x20534444, 124, 0x21007, 4, 4, [7] = 2, [19] = 32, [28] = 0xfe00};
    header[20] = dx10 || size > 4 ? 0x4 : 0x41;
    header[21] = dx10 ? 0x30315844 : size == 8 ? 113 : size == 16 ? 116 : 0;
    header[22] = 32;
    header[23] = 0xff0000;
    header[32] = size == 4 ? 87 : size == 8 ? 10 : 2;
    header[34] = 0x4;

    FILE *file = create(name);
    fwrite(header, 1, dx10 ? sizeof header : 128, file);
    for (size_t i = 0; i < 6 * 20; i++)
        fwrite((const char *)texels + i / 20 * size, 1, size, file);
    assert_int_equal(fclose(file), 0);
    return name;
}
