/* A square grid of lit cubes, each with a mesh, a material and a 256 x 256 texture of its own.
 * Submission LOSS_AT is an empty one between two frames. Times from there until the next frame has
 * been read back unchanged. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wgpu.h>

#include "figures.h"
#include "rig.h"

enum {
    SIDE = 256, /* Of the target, and of each texture. */
    IMAGE_BYTES = SIDE * SIDE * 4,
    FACES = 6,
    CORNERS = 4 * FACES,
    INDICES = 6 * FACES
};

static const float edge = 0.7f;

static void paint(uint8_t *texel, uint32_t cube)
{
    for (uint32_t y = 0; y < SIDE; y++) {
        for (uint32_t x = 0; x < SIDE; x++) {
            *texel++ = (uint8_t)(x + (37 * cube));
            *texel++ = (uint8_t)(y + (101 * cube));
            *texel++ = (uint8_t)((x ^ y) + cube);
            *texel++ = UINT8_MAX;
        }
    }
}

static unlost_mesh *make_mesh(bench_rig *rig)
{
    static const uint32_t quad[] = {0, 1, 3, 0, 3, 2};
    unlost_vertex corners[CORNERS] = {0};
    for (int i = 0; i < CORNERS; i++) {
        unlost_vertex *corner = &corners[i];
        const int axis = i / 4 % 3;
        const float outward = i < CORNERS / 2 ? edge : -edge;
        corner->uv[0][0] = (float)(i & 1);
        corner->uv[0][1] = (float)((i >> 1) & 1);
        corner->normal[axis] = outward / edge;
        corner->position[axis] = outward / 2;
        corner->position[(axis + 1) % 3] = outward * (corner->uv[0][0] - 0.5f);
        corner->position[(axis + 2) % 3] = edge * (corner->uv[0][1] - 0.5f);
    }
    uint32_t indices[INDICES];
    for (uint32_t i = 0; i < INDICES; i++)
        indices[i] = (i / 6 * 4) + quad[i % 6];
    const unlost_mesh_desc mesh = {
        .vertices = corners, .vertex_count = CORNERS, .indices = indices, .index_count = INDICES};
    return bench_made(rig, unlost_mesh_create(rig->engine, &mesh, &rig->error));
}

static void add_cube(bench_rig *rig, const uint8_t *texels, float x, float y)
{
    const unlost_texture_desc nearest = {
        .srgb = true,
        .sampler = {.mag_filter = WGPUFilterMode_Nearest, .min_filter = WGPUFilterMode_Nearest}};
    unlost_texture *texture = bench_made(
        rig, unlost_texture_from_pixels(rig->engine, texels, SIDE, SIDE, &nearest, &rig->error));
    const unlost_material_desc material = {.roughness = 1,
                                           .maps[UNLOST_BASE_COLOR_MAP].texture = texture};
    const unlost_node_desc node = {
        .transform.translation = {x, y, 0},
        .mesh = make_mesh(rig),
        .material = bench_made(rig, unlost_material_create(rig->engine, &material, &rig->error))};
    bench_made(rig, unlost_node_create(rig->scene, &node, &rig->error));
    unlost_material_release(node.material);
    unlost_mesh_release(node.mesh);
    unlost_texture_release(texture);
}

static void populate(bench_rig *rig, const uint8_t *texels, uint32_t count)
{
    const int columns = (int)ceil(sqrt(count));
    const float middle = (float)(columns - 1) / 2;
    for (uint32_t i = 0; i < count; i++) {
        const div_t cell = div((int)i, columns);
        add_cube(rig, texels + ((size_t)i * IMAGE_BYTES), (float)cell.rem - middle,
                 (float)cell.quot - middle);
    }
    const unlost_node_desc sun = {.light = {.type = UNLOST_LIGHT_DIRECTIONAL,
                                            .intensity = (float)M_PI,
                                            .direction = {0.3f, -0.4f, -1}}};
    bench_made(rig, unlost_node_create(rig->scene, &sun, &rig->error));
    const unlost_camera camera = {.position = {0, 0, (1.3f * (float)columns) + 1},
                                  .fov = (float)M_PI_4};
    unlost_scene_set_camera(rig->scene, &camera);
}

static unlost_image whole_frame(bench_rig *rig)
{
    bench_rig_render(rig);
    return bench_rig_read(rig);
}

static double lit_pixels(const unlost_image *image)
{
    uint32_t count = 0;
    for (size_t i = 0; i < IMAGE_BYTES; i += 4)
        count += (image->pixels[i] | image->pixels[i + 1] | image->pixels[i + 2]) != 0;
    return count;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        bench_fail("usage: cubes CUBES LOSS_AT");
    const uint32_t count = bench_number("CUBES", argv[1], 1, 100000);
    const uint32_t loss_at = bench_number("LOSS_AT", argv[2], 1, 10000000);
    uint8_t *texels = bench_allocate(count, IMAGE_BYTES);
    for (uint32_t i = 0; i < count; i++)
        paint(texels + ((size_t)i * IMAGE_BYTES), i);

    bench_rig rig;
    const double start = bench_now_ms();
    bench_rig_open(&rig, SIDE, true, &(unlost_scene_desc){.no_msaa = true});
    populate(&rig, texels, count);
    unlost_image before = whole_frame(&rig);
    bench_print("cold_ms", bench_now_ms() - start);
    bench_print("lit_pixels", lit_pixels(&before));
    free(texels);

    while (bench_rig_counters(&rig).submissions + 1 < loss_at)
        bench_rig_render(&rig);
    wgpuDevicePoll(unlost_engine_device(rig.engine), true, NULL);
    if (bench_rig_counters(&rig).losses > 0)
        bench_fail("the loss came before the timed frame");

    const double lost = bench_now_ms();
    wgpuQueueSubmit(unlost_engine_queue(rig.engine), 0, NULL);
    unlost_image after = whole_frame(&rig);
    const bool same = memcmp(before.pixels, after.pixels, IMAGE_BYTES) == 0;
    bench_print("worst_ms", bench_now_ms() - lost);
    if (!same)
        bench_fail("the frame after the loss differs from the first");
    unlost_image_free(&before);
    unlost_image_free(&after);
    bench_rig_close(&rig);
    return 0;
}
