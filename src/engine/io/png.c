#include <errno.h>
#include <png.h>
#include <string.h>

#include "engine/io/decoder.h"

static void on_error(png_structp png, png_const_charp message)
{
    ul_decoding_fail(png_get_error_ptr(png), message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

static void take_bytes(png_structp png, png_bytep out, size_t size)
{
    ul_decoding *job = png_get_io_ptr(png);
    if (size > job->size)
        png_error(png, "it is truncated");
    memcpy(out, job->bytes, size);
    job->bytes += size;
    job->size -= size;
}

/* libpng's simplified reader would apply the file's gamma, and spoil normal maps. */
static void read_pixels(ul_decoding *job, png_structp png, png_infop info)
{
    png_set_read_fn(png, job, take_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    if (!ul_decoding_allocate(job, png_get_image_width(png, info), png_get_image_height(png, info)))
        return;
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xff, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const unlost_image *image = job->image;
    for (int pass = 0; pass < passes; pass++) {
        for (size_t y = 0; y < image->height; y++)
            png_read_row(png, image->pixels + y * image->width * 4, NULL);
    }
}

static void read_or_jump(ul_decoding *job, png_structp png, png_infop info)
{
    if (!setjmp(png_jmpbuf(png)))
        read_pixels(job, png, info);
}

void ul_decode_png(ul_decoding *job)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, job, on_error, ignore_warning);
    png_infop info = png_create_info_struct(png);
    if (info)
        read_or_jump(job, png, info);
    else
        unlost_fail(&job->outcome, UNLOST_ERROR_OUT_OF_MEMORY, "%s: out of memory", job->name);
    png_destroy_read_struct(&png, &info, NULL);
}

unlost_status unlost_image_write_png(const unlost_image *image, const char *path,
                                     unlost_error *error)
{
    if (!path || !image || !image->pixels || !image->width || !image->height)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "writing a PNG needs a path and an image that is not empty");
    FILE *file = fopen(path, "wbe");
    if (!file)
        return unlost_fail(error, UNLOST_ERROR_IO, "cannot write %s: %s", path, strerror(errno));
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image->width,
                     .height = image->height,
                     .format = PNG_FORMAT_RGBA};
    const bool encoded = png_image_write_to_stdio(&png, file, 0, image->pixels, 0, NULL);
    const bool refused = ferror(file);
    if (fclose(file) != 0 || refused)
        return unlost_fail(error, UNLOST_ERROR_IO, "cannot write %s: %s", path, strerror(errno));
    if (!encoded)
        return unlost_fail(error, UNLOST_ERROR_IO, "cannot write %s: %s", path, png.message);
    return UNLOST_OK;
}
