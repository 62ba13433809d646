#include "scene/environment/environment.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "scene/environment/bake.h"
#include "scene/formats/half.h"
#include "scene/support/host.h"
#include "scene/support/space.h"

#define MIN_PANORAMA_CUBE 64
#define MAX_PANORAMA_CUBE 512
#define MAX_BAKED_LEVELS 6

/* One face at a time passes through here. */
typedef struct loader {
    unlost_environment *environment;
    const ul_sky *sky;
    ul_picture source; /* What the baked levels are made from, if any are. */
    float *floats;
    uint16_t *halves;
} loader;

static bool decode_face(loader *in, uint32_t level, uint32_t face, unlost_error *error)
{
    char name[48];
    snprintf(name, sizeof name, "face %u of level %u", face, level);
    const unlost_bytes bytes = in->sky->faces[level][face];
    unlost_image image;
    if (unlost_image_decode(bytes.data, bytes.size, name, UL_MAX_CUBE_SIZE, &image, error) !=
        UNLOST_OK)
        return false;
    const uint32_t size = in->environment->size >> level;
    const bool fits = image.width == size && image.height == size;
    if (fits)
        ul_face_from_rgbd(in->floats, &image);
    else
        unlost_fail(error, UNLOST_ERROR_BAD_DATA, "%s is %u by %u pixels, not %u by %u", name,
                    image.width, image.height, size, size);
    unlost_image_free(&image);
    return fits;
}

static void write_face(const loader *in, const ul_picture *cube, uint32_t level, uint32_t face)
{
    const uint32_t size = in->environment->size >> level, row = size * 4 * sizeof *in->halves;
    wgpuQueueWriteTexture(unlost_engine_queue(in->environment->engine),
                          &(WGPUTexelCopyTextureInfo){.texture = cube->texture,
                                                      .mipLevel = level,
                                                      .origin.z = face,
                                                      .aspect = WGPUTextureAspect_All},
                          in->halves, (size_t)row * size,
                          &(WGPUTexelCopyBufferLayout){.bytesPerRow = row, .rowsPerImage = size},
                          &(WGPUExtent3D){size, size, 1});
}

static bool load_face(loader *in, uint32_t level, uint32_t face, unlost_error *error)
{
    const ul_sky *sky = in->sky;
    const uint32_t size = in->environment->size >> level;
    const size_t texels = (size_t)size * size;
    const float *pixels = in->floats;
    if (sky->form == UL_SKY_CUBE)
        pixels = sky->pixels + face * texels * 3;
    else if (sky->form == UL_SKY_PANORAMA)
        ul_face_from_panorama(in->floats, face, size, sky->pixels, sky->width, sky->height);
    else if (!decode_face(in, level, face, error))
        return false;

    /* A .env's own irradiance is passed over: its scaling differs between Babylon's versions. */
    if (level == 0)
        ul_harmonics_add_face(&in->environment->diffuse, pixels, face, size);
    for (size_t i = 0; i < texels; i++)
        for (size_t c = 0; c < 3; c++)
            in->halves[i * 4 + c] = ul_half_of_radiance(pixels[i * 3 + c]);
    write_face(in, &in->environment->cube, level, face);
    if (in->source.texture)
        write_face(in, &in->source, level, face);
    return true;
}

/* Where the size allows, the roughest level still has four texels a side. */
static uint32_t baked_levels(uint32_t all_levels)
{
    const uint32_t levels = all_levels > 4 ? all_levels - 2 : all_levels;
    return levels < MAX_BAKED_LEVELS ? levels : MAX_BAKED_LEVELS;
}

static bool load_cube(loader *in, unlost_error *error)
{
    unlost_environment *environment = in->environment;
    unlost_engine *engine = environment->engine;
    const uint32_t size = environment->size, all_levels = (uint32_t)__builtin_ctz(size) + 1;
    const uint32_t given = in->sky->form == UL_SKY_PREFILTERED ? in->sky->level_count : 1;
    environment->level_count =
        in->sky->form == UL_SKY_PREFILTERED ? given : baked_levels(all_levels);
    const bool bake = environment->level_count > given;

    ul_picture_desc desc = {.label = "environment",
                            .format = UL_RADIANCE_FORMAT,
                            .usage = UL_DRAWN_AND_SAMPLED | WGPUTextureUsage_CopyDst,
                            .width = size,
                            .height = size,
                            .layers = 6,
                            .levels = environment->level_count,
                            .view = WGPUTextureViewDimension_Cube};
    if (!ul_picture_create(engine, &desc, &environment->cube, error))
        return false;
    desc.levels = all_levels;
    if (bake && !ul_picture_create(engine, &desc, &in->source, error))
        return false;

    for (uint32_t i = 0; i < given * 6; i++)
        if (!load_face(in, i / 6, i % 6, error))
            return false;
    ul_harmonics_soften(&environment->diffuse);
    if (!bake)
        return true;
    unlost_generate_mipmaps(engine, in->source.texture);
    return ul_bake_levels(engine, &in->source, &environment->cube, error);
}

static unlost_environment *create(unlost_engine *engine, const ul_sky *sky, unlost_error *error)
{
    unlost_environment *environment = ul_allocate(1, sizeof *environment, error);
    if (!environment)
        return NULL;
    uint32_t size = sky->width;
    if (sky->form == UL_SKY_PANORAMA)
        for (size = MIN_PANORAMA_CUBE; size < MAX_PANORAMA_CUBE && size * 4 < sky->width;)
            size *= 2;
    *environment = (unlost_environment){.engine = engine,
                                        .references = 1,
                                        .size = size,
                                        .lod_scale = sky->lod_scale,
                                        .intensity = 1};
    graphene_matrix_init_scale(&environment->to_cube, 1, 1, sky->left_handed ? -1 : 1);

    loader in = {.environment = environment,
                 .sky = sky,
                 .floats = ul_allocate((size_t)size * size, 3 * sizeof(float), error),
                 .halves = ul_allocate((size_t)size * size, 4 * sizeof(uint16_t), error)};
    if (!in.floats || !in.halves || !load_cube(&in, error)) {
        unlost_environment_release(environment);
        environment = NULL;
    }
    ul_picture_release(engine, &in.source);
    free(in.floats);
    free(in.halves);
    return environment;
}

unlost_environment *unlost_environment_load(unlost_engine *engine, const char *location,
                                            unlost_error *error)
{
    ul_reader reader;
    ul_sky sky = {0};
    unlost_environment *environment = NULL;
    if (ul_parse_location(&reader, location, NULL, NULL, ul_parse_sky, &sky, error) &&
        !(environment = create(engine, &sky, error)))
        ul_blame(location, error);
    ul_reader_close(&reader);
    return environment;
}

unlost_environment *unlost_environment_from_pixels(unlost_engine *engine, const float *pixels,
                                                   uint32_t width, uint32_t height,
                                                   unlost_error *error)
{
    if (!pixels || !width || !height) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "an environment needs pixels and a size");
        return NULL;
    }
    if (width > UL_MAX_PANORAMA_WIDTH || height > UL_MAX_PANORAMA_WIDTH) {
        unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                    "an environment of %u by %u pixels is over the limit of %d a side", width,
                    height, UL_MAX_PANORAMA_WIDTH);
        return NULL;
    }
    const ul_sky sky = {
        .form = UL_SKY_PANORAMA, .width = width, .height = height, .pixels = pixels};
    return create(engine, &sky, error);
}

unlost_environment *ul_environment_white(unlost_engine *engine, unlost_error *error)
{
    float ones[6 * 3];
    for (size_t i = 0; i < UL_COUNT(ones); i++)
        ones[i] = 1;
    return create(engine, &(ul_sky){.form = UL_SKY_CUBE, .width = 1, .height = 1, .pixels = ones},
                  error);
}

/* Some files, Khronos's own sample among them, hold the harmonics of the radiance instead, whose
 * mean is less by pi. */
static bool holds_irradiance(const ul_gltf_image_light *light, const ul_harmonics *of_pixels)
{
    const float *given = light->irradiance[0], *mean = of_pixels->terms[0];
    const float radiance = mean[0] + mean[1] + mean[2];
    return fabsf(given[0] + given[1] + given[2] - radiance) >= radiance / 4;
}

unlost_environment *ul_environment_from_light(unlost_engine *engine,
                                              const ul_gltf_image_light *light, unlost_error *error)
{
    unlost_environment *environment = create(engine, &light->sky, error);
    if (!environment)
        return NULL;
    if (holds_irradiance(light, &environment->diffuse))
        for (int term = 0; term < 9; term++)
            for (int c = 0; c < 3; c++)
                environment->diffuse.terms[term][c] = light->irradiance[term][c] * (float)M_1_PI;
    const float *q = light->rotation;
    environment->to_cube = ul_matrix_of(
        &(unlost_transform){.rotation = {-q[0], -q[1], -q[2], q[3]}, .scale = {1, 1, 1}});
    environment->intensity = light->intensity;
    return environment;
}

unlost_environment *unlost_environment_acquire(unlost_environment *environment)
{
    if (environment)
        environment->references++;
    return environment;
}

void unlost_environment_release(unlost_environment *environment)
{
    if (!environment || --environment->references)
        return;
    ul_picture_release(environment->engine, &environment->cube);
    free(environment);
}
