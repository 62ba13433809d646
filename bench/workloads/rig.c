#include "rig.h"

#include <stdio.h>

#include "figures.h"

void *bench_made(const bench_rig *rig, void *made)
{
    if (!made)
        bench_fail("%s", rig->error.message);
    return made;
}

void bench_rig_open(bench_rig *rig, uint32_t side, bool recovers, const unlost_scene_desc *scene)
{
    const unlost_engine_desc engine = {.fixed_step = 1.0 / 60};
    rig->engine = bench_made(rig, unlost_engine_create(&engine, &rig->error));
    if (recovers)
        unlost_enable_scene_recovery(rig->engine, NULL);
    const unlost_surface_desc surface = {.width = side, .height = side};
    rig->surface = bench_made(rig, unlost_surface_create(rig->engine, &surface, &rig->error));
    rig->scene = bench_made(rig, unlost_scene_create(rig->surface, scene, &rig->error));
}

void bench_rig_render(bench_rig *rig)
{
    if (unlost_engine_render(rig->engine, &rig->error) != UNLOST_OK)
        bench_fail("%s", rig->error.message);
}

unlost_image bench_rig_read(bench_rig *rig)
{
    unlost_image image;
    if (unlost_surface_read(rig->surface, &image, &rig->error) != UNLOST_OK)
        bench_fail("%s", rig->error.message);
    return image;
}

unlost_counters bench_rig_counters(const bench_rig *rig)
{
    return unlost_get_counters(unlost_engine_device(rig->engine));
}

void bench_rig_close(bench_rig *rig)
{
    const unlost_capabilities device = unlost_get_capabilities(unlost_engine_device(rig->engine));
    const unlost_counters counters = bench_rig_counters(rig);
    printf("adapter=%s\n", device.adapter);
    bench_print("software", device.adapter_type == WGPUAdapterType_CPU);
    bench_print_counters(&counters);

    unlost_image frame = bench_rig_read(rig);
    bench_print_output("last_frame", frame.pixels, (size_t)frame.width * frame.height * 4);
    unlost_image_free(&frame);
    if (unlost_engine_get_info(rig->engine).webgpu_errors > 0)
        bench_fail("there were WebGPU errors");
    unlost_scene_destroy(rig->scene);
    unlost_engine_destroy(rig->engine);
}
