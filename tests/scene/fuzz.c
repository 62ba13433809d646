/* The entry point for libFuzzer, and for the seeded mutator in formats.c. */
#include "scene/fuzz.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/formats/gltf/gltf.h"

#define REQUIRE(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), abort()))

size_t test_fuzz_accepted;

/* Reads both ends, for AddressSanitizer to judge. */
static void touch(const void *data, size_t size)
{
    const volatile char *bytes = data;
    if (size)
        (void)(bytes[0] + bytes[size - 1]);
}

static unlost_status fetch(const ul_reader *from, const char *location, void **data, size_t *size,
                           unlost_error *error)
{
    (void)from, (void)error;
    REQUIRE(strncmp(location, "./", 2) == 0);
    *size = 512;
    *data = calloc(1, *size);
    return UNLOST_OK;
}

static void check_sky(const ul_sky *sky)
{
    const size_t faces = sky->form == UL_SKY_CUBE ? 6 : sky->form == UL_SKY_PANORAMA;
    REQUIRE(sky->width && sky->height && sky->level_count <= UL_MAX_CUBE_LEVELS);
    for (size_t i = 0; i < faces * sky->width * sky->height * 3; i += 61)
        REQUIRE(sky->pixels[i] >= 0 && isfinite(sky->pixels[i]));
    touch(sky->pixels, faces * sky->width * sky->height * 3 * sizeof(float));
    for (uint32_t i = 0; i < sky->level_count * 6; i++) {
        REQUIRE(sky->width >> i / 6);
        touch(sky->faces[i / 6][i % 6].data, sky->faces[i / 6][i % 6].size);
    }
}

static void check_mesh(const ul_gltf *gltf, const ul_gltf_mesh *mesh)
{
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const ul_gltf_primitive *primitive = &mesh->primitives[p];
        const size_t count = primitive->mesh.vertex_count;
        REQUIRE(primitive->material < gltf->material_count);
        REQUIRE(primitive->target_count <= mesh->target_count);
        REQUIRE(primitive->joint_count <= mesh->joint_count);
        touch(primitive->mesh.vertices, count * sizeof(unlost_vertex));
        touch(primitive->displacements, count * primitive->target_count * sizeof(ul_displacement));
        for (uint32_t i = 0; i < primitive->mesh.index_count; i++)
            REQUIRE(primitive->mesh.indices[i] < count);
        for (size_t i = 0; primitive->influences && i < count * 4; i++)
            REQUIRE((uint32_t)primitive->influences[i / 4].joints[i % 4] < primitive->joint_count);
    }
}

static void check_nodes(const ul_gltf *gltf)
{
    bool *placed = calloc(gltf->node_count + 1, sizeof *placed);
    REQUIRE(placed);
    for (uint32_t i = 0; i < gltf->node_count; i++) {
        const ul_gltf_node *node = &gltf->nodes[gltf->node_order[i]];
        REQUIRE(!placed[gltf->node_order[i]] && (node->parent == UL_NONE || placed[node->parent]));
        placed[gltf->node_order[i]] = true;
        if (node->mesh == UL_NONE)
            continue;
        const ul_gltf_mesh *mesh = &gltf->meshes[node->mesh];
        touch(node->instances, node->instance_count * sizeof *node->instances);
        REQUIRE(!node->instances || (node->instance_count && node->skin == UL_NONE));
        touch(node->weights, mesh->target_count * sizeof(float));
        REQUIRE(node->skin == UL_NONE || mesh->joint_count <= gltf->skins[node->skin].joint_count);
    }
    free(placed);
    for (uint32_t i = 0; i < gltf->skin_count; i++)
        for (uint32_t j = 0; j < gltf->skins[i].joint_count; j++)
            REQUIRE(gltf->skins[i].joints[j] < gltf->node_count);
}

static void check_channel(const ul_gltf *gltf, const ul_channel *channel)
{
    const size_t size = channel->key_count * sizeof(float);
    REQUIRE(channel->node < gltf->node_count && size);
    touch(channel->times, size);
    touch(channel->values,
          size * channel->width * (channel->interpolation == UL_CUBIC_SPLINE ? 3 : 1));
    if (channel->path == UL_PATH_WEIGHTS)
        touch(gltf->nodes[channel->node].weights, channel->width * sizeof(float));
}

static void check_gltf(const ul_gltf *gltf)
{
    for (uint32_t i = 0; i < gltf->mesh_count; i++)
        check_mesh(gltf, &gltf->meshes[i]);
    check_nodes(gltf);
    for (uint32_t i = 0; i < gltf->material_count * UL_ALL_MAPS; i++) {
        const uint32_t index = gltf->materials[i / UL_ALL_MAPS].textures[i % UL_ALL_MAPS];
        if (index != UL_NONE) {
            const unlost_bytes image = gltf->images[gltf->textures[index].image];
            REQUIRE(image.data);
            touch(image.data, image.size);
        }
    }
    for (uint32_t i = 0; i < gltf->animation_count; i++)
        for (uint32_t c = 0; c < gltf->animations[i].channel_count; c++)
            check_channel(gltf, &gltf->animations[i].channels[c]);
    for (uint32_t i = 0; i < gltf->ignored_count; i++)
        for (const char *c = gltf->ignored[i]; *c; c++)
            REQUIRE(*c >= ' ' && *c <= '~');
    if (gltf->image_light)
        check_sky(&gltf->image_light->sky);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int is_model = 0; is_model < 2; is_model++) {
        unlost_error error = {0};
        ul_reader reader = {
            .location = "input", .error = &error, .budget = 4 << 20, .fetch = fetch};
        ul_gltf gltf = {0};
        ul_sky sky = {0};
        if (!ul_parse(&reader, is_model ? ul_parse_gltf : ul_parse_sky,
                      (unlost_bytes){(uint8_t *)data, size}, is_model ? (void *)&gltf : &sky))
            REQUIRE(error.status != UNLOST_OK && strncmp(error.message, "input: ", 7) == 0);
        else if (is_model)
            check_gltf(&gltf);
        else
            check_sky(&sky);
        test_fuzz_accepted += error.status == UNLOST_OK;
        ul_reader_close(&reader);
    }
    return 0;
}

__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static size_t roll(unsigned *seed, size_t sides)
{
    return (size_t)rand_r(seed) / 16 % sides;
}

/* Walks down a random path. Gives the last container on it, and the place within that. */
static json_t *wander(json_t *root, unsigned *seed, json_t **parent, const char **key,
                      size_t *index)
{
    json_t *value = root;
    do {
        *parent = value;
        *index = roll(seed, json_array_size(value) + json_object_size(value));
        void *member = json_object_iter(value);
        for (size_t i = 0; member && i < *index; i++)
            member = json_object_iter_next(value, member);
        *key = json_object_iter_key(member);
        value = member ? json_object_iter_value(member) : json_array_get(value, *index);
    } while (json_array_size(value) + json_object_size(value) && roll(seed, 10));
    return value;
}

static void change_value(json_t *root, unsigned *seed)
{
    static const double extremes[] = {-1,   0.5,  5120,  5121,      5122, 5123,
                                      5125, 5126, 65536, INT32_MAX, 3e38};

    json_t *parent;
    const char *key;
    size_t index;
    const json_t *other = wander(root, seed, &parent, &key, &index);
    const size_t how = roll(seed, 8);
    json_t *fresh = how == 0   ? NULL
                    : how == 1 ? json_deep_copy(other)
                    : how == 2 ? json_real(extremes[roll(seed, sizeof extremes / sizeof *extremes)])
                               : json_integer((json_int_t)roll(seed, 13));
    wander(root, seed, &parent, &key, &index);
    if (!fresh)
        (void)(key ? json_object_del(parent, key) : json_array_remove(parent, index));
    else
        (void)(key ? json_object_set_new(parent, key, fresh)
                   : json_array_set_new(parent, index, fresh));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    json_t *root = seed % 4 ? json_loadb((const char *)data, size, 0, NULL) : NULL;
    if (json_object_size(root)) {
        change_value(root, &seed);
        size = json_dumpb(root, (char *)data, room, JSON_COMPACT);
    } else if (LLVMFuzzerMutate) {
        size = LLVMFuzzerMutate(data, size, room);
    }
    json_decref(root);
    return size < room ? size : room;
}
