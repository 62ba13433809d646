/* The built-in scene of `unlost view`, with its kind enabled or with none. Prints the most that the
 * layer held after any frame. */
#include "cli/view/showcase.h"

#include <math.h>

#include "cli/view/orbit.h"
#include "cli/view/stage.h"
#include "figures.h"
#include "rig.h"

enum {
    SIDE = 256
};

static void pose(const unlost_frame *frame, void *showcase)
{
    ul_showcase_pose(showcase, frame->time);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        bench_fail("usage: showcase FRAMES KIND_ENABLED");
    const uint32_t frames = bench_number("FRAMES", argv[1], 1, 10000000);
    bench_rig rig;
    ul_showcase showcase;
    bench_rig_open(&rig, SIDE, bench_number("KIND_ENABLED", argv[2], 0, 1),
                   &(unlost_scene_desc){.update = pose, .userdata = &showcase});

    showcase = ul_showcase_create(rig.engine, rig.scene);
    const ul_stage_desc desc = {.shadows = true, .shadow_type = UNLOST_SHADOW_ESM};
    ul_stage stage = ul_stage_build(rig.engine, rig.scene, &desc);
    unlost_box bounds;
    unlost_scene_get_bounds(rig.scene, &bounds);
    ul_stage_fit(&stage, &bounds);
    ul_orbit orbit = ul_first_orbit;
    ul_orbit_frame(&orbit, &ul_showcase_focus, 1);
    const unlost_camera camera = ul_orbit_camera(&orbit);
    unlost_scene_set_camera(rig.scene, &camera);

    double saved = 0;
    double journal = 0;
    for (uint32_t i = 0; i < frames; i++) {
        bench_rig_render(&rig);
        const unlost_counters now = bench_rig_counters(&rig);
        saved = fmax(saved, (double)now.saved_bytes);
        journal = fmax(journal, (double)now.journal_bytes);
    }
    /* A readback that a short run would not reach by itself shows here. */
    if (unlost_checkpoint(unlost_engine_device(rig.engine), &rig.error) != UNLOST_OK)
        bench_fail("%s", rig.error.message);
    bench_print("most_saved_bytes", fmax(saved, (double)bench_rig_counters(&rig).saved_bytes));
    bench_print("most_journal_bytes", journal);
    bench_rig_close(&rig);
    return 0;
}
