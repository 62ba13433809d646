/* Files, URLs and image formats. No GPU takes part. */
#include <limits.h>
#include <png.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <webp/encode.h>

#include <jpeglib.h>

#include "engine/painter.h"
#include "engine/server.h"

enum {
    WIDTH = 24,
    HEIGHT = 17
};

/* Smooth, so that a JPEG stays close to it. */
static unlost_image gradient(void)
{
    unlost_image image = pattern_image(WIDTH, HEIGHT, 0);
    for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; i++)
        memcpy(image.pixels + i * 4, (uint8_t[]){i % WIDTH * 5, i / WIDTH * 6, 200}, 3);
    return image;
}

static unlost_bytes as_png(const unlost_image *image)
{
    unlost_bytes file;
    unlost_error error;
    assert_ok(unlost_image_write_png(image, "io.png", &error), error);
    assert_ok(unlost_read_file("io.png", NULL, &file, &error), error);
    unlink("io.png");
    return file;
}

static unlost_bytes encode_jpeg(const unlost_image *image, J_COLOR_SPACE given,
                                J_COLOR_SPACE stored, bool adobe)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unlost_bytes file = {0};
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &file.data, &file.size);
    jpeg.image_width = image->width;
    jpeg.image_height = image->height;
    jpeg.input_components = 4;
    jpeg.in_color_space = given;
    jpeg_set_defaults(&jpeg);
    jpeg_set_colorspace(&jpeg, stored);
    jpeg.write_Adobe_marker = adobe;
    jpeg_set_quality(&jpeg, 98, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    for (size_t y = 0; y < image->height; y++)
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){image->pixels + y * image->width * 4}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return file;
}

static unlost_bytes as_jpeg(const unlost_image *image)
{
    return encode_jpeg(image, JCS_EXT_RGBA, JCS_YCbCr, false);
}

static unlost_bytes as_webp(const unlost_image *image)
{
    unlost_bytes file;
    file.size = WebPEncodeLosslessRGBA(image->pixels, (int)image->width, (int)image->height,
                                       (int)image->width * 4, &file.data);
    return file;
}

static const struct {
    unlost_bytes (*encode)(const unlost_image *image);
    int tolerance;
} formats[] = {{as_png, 0}, {as_jpeg, 6}, {as_webp, 0}};

TEST(each_format_decodes_to_its_pixels_and_is_refused_past_the_limit)
{
    unlost_image source = gradient();
    for (size_t i = 0; i < TEST_COUNT(formats); i++) {
        source.pixels[7] = formats[i].tolerance ? 0xff : 0x40;
        unlost_bytes file = formats[i].encode(&source);
        unlost_image image;
        unlost_error error;
        assert_ok(unlost_image_decode(file.data, file.size, "sky", WIDTH, &image, &error), error);
        assert_true(image.width == WIDTH && image.height == HEIGHT);
        for (size_t at = 0; at < (size_t)WIDTH * HEIGHT * 4; at++)
            assert_true(abs(image.pixels[at] - source.pixels[at]) <= formats[i].tolerance);
        unlost_image_free(&image);

        assert_int_equal(
            unlost_image_decode(file.data, file.size, "sky", WIDTH - 1, &image, &error),
            UNLOST_ERROR_OVER_LIMIT);
        assert_string_equal(error.message, "sky: 24 x 17 pixels is past the limit of 23 a side");
        free(file.data);
    }
    unlost_image_free(&source);
}

TEST(a_truncated_or_damaged_image_is_an_error_and_never_a_partial_picture)
{
    unlost_image source = gradient();
    for (size_t i = 0; i < TEST_COUNT(formats); i++) {
        unlost_bytes file = formats[i].encode(&source);
        unlost_image whole;
        assert_int_equal(unlost_image_decode(file.data, file.size, NULL, 0, &whole, NULL),
                         UNLOST_OK);
        size_t refused = 0;
        for (size_t size = 0; size < file.size; size++) {
            unlost_image image;
            unlost_error error;
            if (unlost_image_decode(file.data, size, "sky", 0, &image, &error) == UNLOST_OK) {
                test_assert_same_image(&whole, &image); /* Only the trailer is missing. */
            } else {
                refused++;
                assert_int_equal(error.status, UNLOST_ERROR_BAD_DATA);
                assert_contains(error.message, "sky: ");
                assert_null(image.pixels);
            }
            unlost_image_free(&image);

            file.data[size] ^= 0x55;
            const unlost_status status =
                unlost_image_decode(file.data, file.size, "sky", 256, &image, NULL);
            assert_int_equal(status == UNLOST_OK, image.pixels != NULL);
            unlost_image_free(&image);
            file.data[size] ^= 0x55;
        }
        assert_true(refused + 16 >= file.size);
        unlost_image_free(&whole);
        free(file.data);
    }
    unlost_image_free(&source);
}

/* No cyan, half magenta, all yellow and a fifth black. Adobe's files hold the complements. */
TEST(a_cmyk_jpeg_becomes_rgb)
{
    for (int variant = 0; variant < 3; variant++) {
        const bool adobe = variant > 0;
        const unlost_image inks = {
            1, 1, adobe ? (uint8_t[]){255, 127, 0, 204} : (uint8_t[]){0, 128, 255, 51}};
        const unlost_bytes file =
            encode_jpeg(&inks, JCS_CMYK, variant == 2 ? JCS_YCCK : JCS_CMYK, adobe);
        unlost_image image;
        unlost_error error;
        assert_ok(unlost_image_decode(file.data, file.size, "print", 0, &image, &error), error);
        for (int c = 0; c < 4; c++)
            assert_true(abs(image.pixels[c] - (int[]){204, 102, 0, 255}[c]) <= 2);
        unlost_image_free(&image);
        free(file.data);
    }
}

TEST(ktx_is_refused_by_its_name)
{
    static const char header[] = "\xabKTX 20\xbb\r\n\x1a\n";
    unlost_error error;
    assert_int_equal(
        unlost_image_decode(header, sizeof header, "wood", 0, &(unlost_image){0}, &error),
        UNLOST_ERROR_UNSUPPORTED);
    assert_contains(error.message, "wood: KTX and KTX2 are not supported");
}

TEST(grey_palette_and_deep_pngs_become_rgba_with_their_values_as_stored)
{
    const struct {
        uint32_t format;
        const void *pixel, *palette;
        uint32_t expected;
    } cases[] = {
        {PNG_FORMAT_GRAY, (uint8_t[]){0x33}, NULL, 0x333333ff},
        {PNG_FORMAT_GA, (uint8_t[]){0x33, 0x80}, NULL, 0x33333380},
        {PNG_FORMAT_RGBA_COLORMAP, (uint8_t[]){0}, (uint8_t[]){1, 2, 3, 4}, 0x01020304},
        /* Its file says that the gamma is 1. */
        {PNG_FORMAT_LINEAR_RGB, (uint16_t[]){0x4040, 0x8080, 0xffff}, NULL, 0x4080ffff},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        png_image png = {.version = PNG_IMAGE_VERSION,
                         .width = 1,
                         .height = 1,
                         .format = cases[i].format,
                         .colormap_entries = cases[i].palette != NULL};
        uint8_t file[512];
        size_t size = sizeof file;
        assert_true(
            png_image_write_to_memory(&png, file, &size, 0, cases[i].pixel, 0, cases[i].palette));
        unlost_image image;
        assert_int_equal(unlost_image_decode(file, size, NULL, 0, &image, NULL), UNLOST_OK);
        assert_int_equal(test_pixel(&image, 0, 0), cases[i].expected);
        unlost_image_free(&image);
    }
}

static void assert_read(const char *location, const unlost_read_desc *desc, const char *expected)
{
    unlost_bytes bytes;
    unlost_error error;
    assert_ok(unlost_read(location, desc, &bytes, &error), error);
    assert_int_equal(bytes.size, strlen(expected));
    assert_string_equal((char *)bytes.data, expected);
    free(bytes.data);
}

static void assert_refused(const char *location, const unlost_read_desc *desc, unlost_status status,
                           const char *cause)
{
    unlost_bytes bytes;
    unlost_error error;
    assert_int_equal(unlost_read(location, desc, &bytes, &error), status);
    assert_null(bytes.data);
    assert_contains(error.message, location);
    assert_contains(error.message, cause);
}

TEST(files_are_read_by_path_or_url_and_the_rest_is_refused_by_name)
{
    char folder[] = "/tmp/unlost-io-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char path[64];
    char url[96];
    snprintf(path, sizeof path, "%s/é b", folder);
    snprintf(url, sizeof url, "FILE://%s/%%C3%%A9%%20b", folder);
    FILE *file = fopen(path, "w");
    assert_true(file && fputs("hello", file) >= 0 && fclose(file) == 0);
    assert_read(path, &(unlost_read_desc){.max_bytes = 5}, "hello");
    assert_read(url, NULL, "hello");
    assert_int_equal(unlost_read_file(url, NULL, &(unlost_bytes){0}, NULL), UNLOST_ERROR_IO);
    assert_refused(path, &(unlost_read_desc){.max_bytes = 4}, UNLOST_ERROR_OVER_LIMIT, "4 bytes");
    assert_return_code(truncate(path, 3LL << 30), 0);
    assert_refused(path, NULL, UNLOST_ERROR_OVER_LIMIT, "1073741824 bytes");
    unlink(path);

    assert_refused(path, NULL, UNLOST_ERROR_IO, "No such file");
    assert_refused(folder, NULL, UNLOST_ERROR_IO, "is a directory");
    assert_return_code(mkfifo(path, 0600), 0);
    assert_refused(path, NULL, UNLOST_ERROR_IO, "not a regular file");
    unlink(path);

    unlost_error error;
    const unlost_image dot = {1, 1, (uint8_t[4]){0}};
    assert_int_equal(unlost_image_write_png(&dot, folder, &error), UNLOST_ERROR_IO);
    assert_contains(error.message, "Is a directory");
    rmdir(folder);
}

TEST(downloads_keep_to_their_limits_and_to_http)
{
    test_server origin = {.head = "200 OK", .body = "hello", .body_size = 5};
    test_server front = {0};
    test_server_start(&origin);
    test_server_start(&front);
    char head[PATH_MAX + 64];
    snprintf(head, sizeof head, "302 Found\r\nLocation: %s", origin.url);
    front.head = head;
    assert_read(front.url, NULL, "hello");
    assert_refused(origin.url, &(unlost_read_desc){.max_bytes = 4}, UNLOST_ERROR_OVER_LIMIT,
                   "4 bytes");

    char other_scheme[96];
    snprintf(other_scheme, sizeof other_scheme, "ftp%s", origin.url + strlen("http"));
    assert_refused(other_scheme, NULL, UNLOST_ERROR_UNSUPPORTED, "only http");
    snprintf(head, sizeof head, "302 Found\r\nLocation: file:///absent");
    assert_refused(front.url, NULL, UNLOST_ERROR_IO, "\"file\"");
    snprintf(head, sizeof head, "302 Found\r\nLocation: %s", front.url);
    assert_refused(front.url, NULL, UNLOST_ERROR_IO, "(5) redirects");

    origin.head = "404 Not Found";
    assert_refused(origin.url, NULL, UNLOST_ERROR_IO, "answered 404");
    origin.head = "304 Not Modified";
    assert_refused(origin.url, NULL, UNLOST_ERROR_IO, "answered 304");
    origin.head = "200 OK\r\nContent-Length: 9";
    assert_refused(origin.url, NULL, UNLOST_ERROR_IO, "4 bytes");
    origin.head = NULL;
    assert_refused(origin.url, &(unlost_read_desc){.timeout_ms = 50}, UNLOST_ERROR_IO, "timed out");
    test_server_stop(&front);
    test_server_stop(&origin);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_decodes_to_its_pixels_and_is_refused_past_the_limit),
        cmocka_unit_test(a_truncated_or_damaged_image_is_an_error_and_never_a_partial_picture),
        cmocka_unit_test(a_cmyk_jpeg_becomes_rgb),
        cmocka_unit_test(ktx_is_refused_by_its_name),
        cmocka_unit_test(grey_palette_and_deep_pngs_become_rgba_with_their_values_as_stored),
        cmocka_unit_test(files_are_read_by_path_or_url_and_the_rest_is_refused_by_name),
        cmocka_unit_test(downloads_keep_to_their_limits_and_to_http),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
