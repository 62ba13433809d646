#include <stdlib.h>
#include <string.h>
#include <webp/decode.h>

#include "engine/io/decoder.h"

bool ul_decoding_allocate(ul_decoding *job, uint32_t width, uint32_t height)
{
    if (width > job->max_side || height > job->max_side) {
        unlost_fail(&job->outcome, UNLOST_ERROR_OVER_LIMIT,
                    "%s: %u x %u pixels is past the limit of %u a side", job->name, width, height,
                    job->max_side);
        return false;
    }
    *job->image = (unlost_image){width, height, malloc((size_t)width * height * 4)};
    if (!job->image->pixels)
        unlost_fail(&job->outcome, UNLOST_ERROR_OUT_OF_MEMORY, "%s: no memory for %u x %u pixels",
                    job->name, width, height);
    return job->image->pixels != NULL;
}

void ul_decoding_fail(ul_decoding *job, const char *cause)
{
    unlost_fail(&job->outcome, UNLOST_ERROR_BAD_DATA, "%s: bad %s image: %s", job->name,
                job->format, cause);
}

static void decode_webp(ul_decoding *job)
{
    WebPBitstreamFeatures about;
    if (WebPGetFeatures(job->bytes, job->size, &about) != VP8_STATUS_OK) {
        ul_decoding_fail(job, "its header is truncated or corrupt");
    } else if (about.has_animation) {
        ul_decoding_fail(job, "it is animated");
    } else if (ul_decoding_allocate(job, (uint32_t)about.width, (uint32_t)about.height) &&
               !WebPDecodeRGBAInto(job->bytes, job->size, job->image->pixels,
                                   (size_t)about.width * about.height * 4, about.width * 4)) {
        ul_decoding_fail(job, "it is truncated or corrupt");
    }
}

static const struct {
    const char *name;
    size_t offset;
    const char *signature;
    void (*decode)(ul_decoding *job);
} formats[] = {
    {"PNG", 0, "\x89PNG", ul_decode_png},
    {"JPEG", 0, "\xff\xd8\xff", ul_decode_jpeg},
    {"WebP", 8, "WEBP", decode_webp},
};

unlost_status unlost_image_decode(const void *bytes, size_t size, const char *name,
                                  uint32_t max_side, unlost_image *image, unlost_error *error)
{
    *image = (unlost_image){0};
    ul_decoding job = {
        .bytes = bytes,
        .size = bytes ? size : 0,
        .name = name ? name : "image",
        .max_side = max_side && max_side < UNLOST_MAX_IMAGE_SIDE ? max_side : UNLOST_MAX_IMAGE_SIDE,
        .image = image,
    };
    if (!job.size)
        return unlost_fail(error, UNLOST_ERROR_BAD_DATA, "%s: is empty", job.name);
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        const size_t length = strlen(formats[i].signature);
        if (size < formats[i].offset + length ||
            memcmp(job.bytes + formats[i].offset, formats[i].signature, length) != 0)
            continue;
        job.format = formats[i].name;
        formats[i].decode(&job);
        if (job.outcome.status == UNLOST_OK)
            return UNLOST_OK;
        unlost_image_free(image);
        return unlost_fail(error, job.outcome.status, "%s", job.outcome.message);
    }
    if (size >= 4 && memcmp(bytes, "\xabKTX", 4) == 0)
        return unlost_fail(error, UNLOST_ERROR_UNSUPPORTED,
                           "%s: KTX and KTX2 are not supported, only PNG, JPEG and WebP", job.name);
    return unlost_fail(error, UNLOST_ERROR_BAD_DATA, "%s: not a PNG, JPEG or WebP image", job.name);
}

unlost_status unlost_image_load(const char *location, unlost_image *image, unlost_error *error)
{
    *image = (unlost_image){0};
    unlost_bytes file;
    unlost_status status = unlost_read(location, NULL, &file, error);
    if (status == UNLOST_OK)
        status = unlost_image_decode(file.data, file.size, location, 0, image, error);
    free(file.data);
    return status;
}

void unlost_image_free(unlost_image *image)
{
    free(image->pixels);
    *image = (unlost_image){0};
}
