/* For the workloads that link the scene renderer. Any error ends the program. */
#pragma once

#include <unlost/scene.h>

typedef struct bench_rig {
    unlost_engine *engine;
    unlost_surface *surface; /* Offscreen. */
    unlost_scene *scene;
    unlost_error error;
} bench_rig;

void bench_rig_open(bench_rig *rig, uint32_t side, bool recovers, const unlost_scene_desc *scene);

/* Returns what a call made, having given it `&rig->error`. */
void *bench_made(const bench_rig *rig, void *made);

void bench_rig_render(bench_rig *rig);
unlost_image bench_rig_read(bench_rig *rig);
unlost_counters bench_rig_counters(const bench_rig *rig);

/* Prints the adapter, the counters and the hash of the last frame. */
void bench_rig_close(bench_rig *rig);
