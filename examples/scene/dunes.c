/* A mesh that a compute shader builds up over 60 frames, with a loss half way. Writes dunes.png. */
#include <stdio.h>
#include <unlost/scene.h>

#include "dunes.wgsl.h"

#define VERTEX_COUNT (64 * 64 * 6)

static WGPUComputePipeline pipeline;
static WGPUBindGroup group;

static void grow(const unlost_frame *frame, void *userdata)
{
    (void)userdata;
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(frame->encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    wgpuComputePassEncoderDispatchWorkgroups(pass, VERTEX_COUNT / 64, 1, 1);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
#ifndef UNLOST_NO_DEBUG_LOSS
    if (frame->index == 30)
        unlost_lose_device(unlost_engine_device(frame->engine), 0);
#endif
}

static bool bind_shader(unlost_engine *engine, WGPUBuffer vertices, unlost_error *error)
{
    WGPUDevice device = unlost_engine_device(engine);
    WGPUShaderModule shader = unlost_engine_create_shader(engine, "dunes", dunes_wgsl, error);
    if (!shader)
        return false;
    pipeline = wgpuDeviceCreateComputePipeline(
        device, &(WGPUComputePipelineDescriptor){
                    .compute = {.module = shader, .entryPoint = UNLOST_STRING("grow")}});
    const WGPUBindGroupDescriptor desc = {
        .layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0),
        .entryCount = 1,
        .entries = &(WGPUBindGroupEntry){.buffer = vertices, .size = WGPU_WHOLE_SIZE}};
    group = wgpuDeviceCreateBindGroup(device, &desc);
    wgpuBindGroupLayoutRelease(desc.layout);
    wgpuShaderModuleRelease(shader);
    return true;
}

static bool populate(unlost_engine *engine, unlost_scene *scene, unlost_error *error)
{
    const unlost_mesh_desc mesh = {
        .vertex_count = VERTEX_COUNT, .writable = true, .bounds = {{-1, -0.2f, -1}, {1, 0.2f, 1}}};
    const unlost_node_desc node = {.mesh = unlost_mesh_create(engine, &mesh, error),
                                   .light = {.type = UNLOST_LIGHT_DIRECTIONAL,
                                             .color = {1, 0.6f, 0.3f},
                                             .intensity = 3,
                                             .direction = {3, -1.5f, -1}}};
    const bool good = node.mesh && unlost_node_create(scene, &node, error) &&
                      bind_shader(engine, unlost_mesh_get_buffers(node.mesh).vertices, error);
    unlost_mesh_release(node.mesh);
    unlost_scene_set_lighting(scene, &(unlost_lighting){.ambient = {0.08f, 0.1f, 0.18f}}, NULL);
    unlost_scene_set_camera(scene, &(unlost_camera){.position = {0.6f, 1.3f, 2.4f}});
    return good;
}

int main(void)
{
    unlost_error error;
    unlost_surface *surface = NULL;
    unlost_scene *scene = NULL;
    unlost_engine *engine = unlost_engine_create(NULL, &error);
    if (engine) {
        unlost_enable_scene_recovery(engine, NULL);
        surface = unlost_surface_create(engine, &(unlost_surface_desc){.width = 480, .height = 270},
                                        &error);
    }
    if (surface)
        scene = unlost_scene_create(surface, &(unlost_scene_desc){.update = grow}, &error);
    bool good = scene && populate(engine, scene, &error);
    for (int frame = 0; good && frame < 60; frame++)
        good = unlost_engine_render(engine, &error) == UNLOST_OK;
    good = good && unlost_surface_write_png(surface, "dunes.png", &error) == UNLOST_OK;
    if (!good)
        fprintf(stderr, "%s\n", error.message);

    if (group) {
        wgpuBindGroupRelease(group);
        wgpuComputePipelineRelease(pipeline);
    }
    unlost_scene_destroy(scene);
    unlost_engine_destroy(engine);
    return !good;
}
