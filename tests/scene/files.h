/* Small files, made in a scratch folder that becomes the working one. Each writer returns `name`.
 */
#pragma once

#include <jansson.h>

#include "engine/support/stage.h"

/* For cmocka's groups. */
int test_enter_scratch(void **state);
int test_leave_scratch(void **state);

const char *test_write(const char *name, const void *bytes, size_t size);
unlost_bytes test_read(const char *name);
/* `pixels` are 0xRRGGBBAA. */
const char *test_write_png(const char *name, uint32_t width, uint32_t height,
                           const uint32_t *pixels);

/* ---- Environments, of one colour a face: +X, -X, +Y, -Y, +Z, -Z ---- */

/* 32 by 16, run-length encoded. Radiance 2 of red above the horizon, and 0.25 of blue below. */
const char *test_write_hdr(const char *name);
/* RGBD, with the top row of +Z and -Z's images black. Version 1 holds PNGs, version 2 WebPs. */
const char *test_write_env(const char *name, int version, const uint32_t faces[6]);
/* 4 pixels a side with two levels. `texel` is `size` bytes: 4, 8 or 16. */
const char *test_write_dds(const char *name, bool dx10, size_t size, const void *texels);

/* ---- glTF. In JSON given here, ' stands for " ---- */

typedef struct test_gltf {
    json_t *root;
    uint8_t bytes[4096];
    size_t size;
} test_gltf;

enum {
    GL_BYTE = 5120,
    GL_UNSIGNED_BYTE,
    GL_SHORT,
    GL_UNSIGNED_SHORT,
    GL_FLOAT = 5126
};

/* One node with a square from -1 to 1 that faces +Z, and an empty material. Its accessors and views
 * are 0 POSITION, 1 NORMAL, 2 TEXCOORD_0 and 3 the indices; the next one added is 4. */
test_gltf test_gltf_square(void);
void test_gltf_add(test_gltf *gltf, const char *shape, int type, size_t count, const void *data,
                   size_t size);
#define TEST_GLTF_FLOATS(gltf, shape, count, ...)                                                  \
    test_gltf_add(gltf, shape, GL_FLOAT, count, (float[]){__VA_ARGS__},                            \
                  sizeof((float[]){__VA_ARGS__}))
/* Sets the member at a path such as "meshes/0/name", or with "null" removes it. */
__attribute__((format(printf, 3, 4))) void test_gltf_set(test_gltf *gltf, const char *path,
                                                         const char *format, ...);
/* Adds a texture, with the sampler of the same index. */
void test_gltf_texture(test_gltf *gltf, const char *uri, const char *sampler);
/* Frees `gltf`. A name that ends in .glb gives that form. Otherwise the buffer is a data URI,
 * unless one has been set. */
const char *test_gltf_write(test_gltf *gltf, const char *name);

/* A skin of two joints: the square's left edge follows node 1, and its right edge node 2. */
void test_gltf_add_skin(test_gltf *gltf);
/* EXT_lights_image_based, one pixel a face, with an even irradiance of pi times (0.5, 0.25, 0). */
void test_gltf_add_image_light(test_gltf *gltf, const uint32_t faces[6]);
/* Each replaces the square's vertices and indices. meshopt's version 0 is EXT's, and 1 is KHR's. */
void test_gltf_pack_with_meshopt(test_gltf *gltf, int version);
void test_gltf_pack_with_draco(test_gltf *gltf);
/* Uses every part of the format that is read, but for compression. */
test_gltf test_gltf_everything(void);
