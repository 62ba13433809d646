#include "cli/view/showcase.h"

#include <graphene.h>
#include <math.h>
#include <stdlib.h>

#include "cli/view/must.h"

#define TURN (2 * (float)M_PI)

const unlost_box ul_showcase_focus = {{-1, -0.15f, -1}, {1, 2.2f, 1}};

/* A surface, for u and v from 0 to 1. Its front is where du x dv points. */
typedef graphene_vec3_t surface(float u, float v);

static graphene_vec3_t vector(float x, float y, float z)
{
    graphene_vec3_t result;
    return *graphene_vec3_init(&result, x, y, z);
}

static graphene_vec3_t revolve(float u, float radius, float height)
{
    return vector(radius * sinf(u * TURN), height, radius * cosf(u * TURN));
}

static graphene_vec3_t sphere(float u, float v)
{
    return revolve(u, sinf(v * TURN / 2), -cosf(v * TURN / 2));
}

/* From the foot of its side, over a rounded edge, to the middle of its top. */
static graphene_vec3_t plinth(float u, float v)
{
    const float edge = 0.06f, angle = fminf(fmaxf((v - 0.15f) / 0.7f, 0), 1) * TURN / 4;
    const float rise = fminf(v / 0.15f, 1), inward = fmaxf((v - 0.85f) / 0.15f, 0);
    return revolve(u, (0.86f + edge * cosf(angle)) * (1 - inward),
                   0.14f * rise + edge * sinf(angle));
}

static graphene_vec3_t inlay(float u, float v)
{
    return revolve(u, 0.78f + 0.02f * cosf(v * TURN), 0.19f + 0.02f * sinf(v * TURN));
}

static graphene_vec3_t trefoil(float t)
{
    return vector(0.3f * (sinf(t) + 2 * sinf(2 * t)), -0.3f * (cosf(t) - 2 * cosf(2 * t)),
                  0.3f * sinf(3 * t));
}

/* A tube round the trefoil. */
static graphene_vec3_t knot(float u, float v)
{
    const graphene_vec3_t ahead = trefoil(v * TURN + 0.01f), behind = trefoil(v * TURN - 0.01f);
    graphene_vec3_t point = trefoil(v * TURN), along, out, across;
    graphene_vec3_subtract(&ahead, &behind, &along);
    graphene_vec3_normalize(&along, &along);
    graphene_vec3_cross(&along, graphene_vec3_z_axis(), &out);
    graphene_vec3_normalize(&out, &out);
    graphene_vec3_cross(&along, &out, &across);

    const float radius = 0.17f;
    graphene_vec3_scale(&out, radius * cosf(u * TURN), &out);
    graphene_vec3_scale(&across, radius * sinf(u * TURN), &across);
    graphene_vec3_add(&point, &out, &point);
    graphene_vec3_add(&point, &across, &point);
    return point;
}

static unlost_vertex vertex_at(surface *shape, float u, float v)
{
    /* The normal is taken just inside, since a pole has no slope round it. */
    const float step = 0.001f, inner = fminf(fmaxf(v, step), 1 - step);
    const graphene_vec3_t point = shape(u, v), left = shape(u - step, inner),
                          below = shape(u, inner - step);
    graphene_vec3_t along_u = shape(u + step, inner), along_v = shape(u, inner + step), normal;
    graphene_vec3_subtract(&along_u, &left, &along_u);
    graphene_vec3_subtract(&along_v, &below, &along_v);
    graphene_vec3_normalize(&along_u, &along_u);
    graphene_vec3_normalize(&along_v, &along_v);
    graphene_vec3_cross(&along_u, &along_v, &normal);

    unlost_vertex vertex = {0};
    graphene_vec3_to_float(&point, vertex.position);
    graphene_vec3_to_float(&normal, vertex.normal);
    return vertex;
}

static unlost_mesh *tessellate(unlost_engine *engine, surface *shape, uint32_t columns,
                               uint32_t rows)
{
    unlost_error error = {.message = "out of memory"};
    const uint32_t stride = columns + 1;
    unlost_mesh_desc desc = {.vertex_count = stride * (rows + 1)};
    unlost_vertex *vertices = ul_must(calloc(desc.vertex_count, sizeof *vertices), &error);
    uint32_t *indices = ul_must(calloc(desc.vertex_count, 6 * sizeof *indices), &error);
    for (uint32_t i = 0; i < desc.vertex_count; i++) {
        const uint32_t column = i % stride, row = i / stride;
        vertices[i] = vertex_at(shape, (float)column / (float)columns, (float)row / (float)rows);
        const uint32_t quad[] = {0, 1, stride, 1, stride + 1, stride};
        for (int corner = 0; corner < 6 && column < columns && row < rows; corner++)
            indices[desc.index_count++] = i + quad[corner];
    }
    desc.vertices = vertices;
    desc.indices = indices;
    unlost_mesh *mesh = ul_must(unlost_mesh_create(engine, &desc, &error), &error);
    free(vertices);
    free(indices);
    return mesh;
}

/* Takes over a reference to the mesh. */
static unlost_node *add(unlost_engine *engine, unlost_scene *scene, unlost_node_desc node,
                        unlost_material_desc look)
{
    unlost_error error;
    node.material = ul_must(unlost_material_create(engine, &look, &error), &error);
    unlost_node *made = ul_must(unlost_node_create(scene, &node, &error), &error);
    unlost_material_release(node.material);
    unlost_mesh_release(node.mesh);
    return made;
}

static unlost_node *add_ring(unlost_engine *engine, unlost_scene *scene)
{
    static const struct {
        float color[3], metallic, roughness, radius;
    } balls[] = {{{0.95f, 0.95f, 0.96f}, 1, 0.04f, 0.25f}, {{0.62f, 0.03f, 0.03f}, 0, 0.12f, 0.2f},
                 {{0.85f, 0.82f, 0.76f}, 0, 0.7f, 0.3f},   {{0.01f, 0.3f, 0.34f}, 0, 0.1f, 0.22f},
                 {{0.95f, 0.55f, 0.42f}, 1, 0.38f, 0.27f}, {{0.9f, 0.45f, 0.02f}, 0, 0.3f, 0.18f},
                 {{0.55f, 0.58f, 0.62f}, 1, 0.3f, 0.3f},   {{0.03f, 0.08f, 0.5f}, 0, 0.15f, 0.24f},
                 {{0.85f, 0.82f, 0.76f}, 0, 0.15f, 0.16f}};
    const size_t count = sizeof balls / sizeof *balls;

    unlost_error error;
    unlost_node *ring = ul_must(unlost_node_create(scene, NULL, &error), &error);
    unlost_mesh *mesh = tessellate(engine, sphere, 40, 24);
    for (size_t i = 0; i < count; i++) {
        const float radius = balls[i].radius, *color = balls[i].color;
        unlost_node_desc node = {.parent = ring,
                                 .transform.scale = {radius, radius, radius},
                                 .mesh = unlost_mesh_acquire(mesh)};
        const graphene_vec3_t place = revolve((float)i / (float)count, 1.5f, radius);
        graphene_vec3_to_float(&place, node.transform.translation);
        add(engine, scene, node,
            (unlost_material_desc){.base_color = {color[0], color[1], color[2], 1},
                                   .metallic = balls[i].metallic,
                                   .roughness = balls[i].roughness});
    }
    unlost_mesh_release(mesh);
    return ring;
}

ul_showcase ul_showcase_create(unlost_engine *engine, unlost_scene *scene)
{
    const unlost_material_desc gold = {
        .base_color = {1, 0.66f, 0.24f, 1}, .metallic = 1, .roughness = 0.1f};
    add(engine, scene,
        (unlost_node_desc){.mesh = tessellate(engine, plinth, 96, 20), .flags = UNLOST_NODE_STATIC},
        (unlost_material_desc){.base_color = {0.78f, 0.76f, 0.72f, 1}, .roughness = 0.35f});
    add(engine, scene,
        (unlost_node_desc){.mesh = tessellate(engine, inlay, 96, 8), .flags = UNLOST_NODE_STATIC},
        gold);
    const ul_showcase showcase = {
        .knot =
            add(engine, scene, (unlost_node_desc){.mesh = tessellate(engine, knot, 28, 240)}, gold),
        .ring = add_ring(engine, scene)};
    ul_showcase_pose(&showcase, 0);
    return showcase;
}

void ul_showcase_pose(const ul_showcase *showcase, double time)
{
    const double spin = 0.25 + time * 0.2, circle = time * -0.06;
    unlost_node_set_transform(
        showcase->knot,
        &(unlost_transform){.translation = {0, 1.3f + 0.04f * (float)sin(time * 1.3), 0},
                            .rotation = {0, (float)sin(spin), 0, (float)cos(spin)}});
    unlost_node_set_transform(
        showcase->ring,
        &(unlost_transform){.rotation = {0, (float)sin(circle), 0, (float)cos(circle)}});
}
