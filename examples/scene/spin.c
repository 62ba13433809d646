/* Shows a model under an environment, with a shadow, and loses the device every 120 frames. */
#include <math.h>
#include <stdio.h>
#include <unlost/scene.h>

static unlost_node *root;

static void turn(const unlost_frame *frame, void *userdata)
{
    (void)userdata;
    const double half = frame->time / 4;
    unlost_node_set_transform(
        root, &(unlost_transform){.rotation = {0, (float)sin(half), 0, (float)cos(half)}});
#ifndef UNLOST_NO_DEBUG_LOSS
    if (frame->index % 120 == 0)
        unlost_lose_device(unlost_engine_device(frame->engine), 0);
#endif
}

static bool populate(unlost_engine *engine, unlost_scene *scene, char **files, unlost_error *error)
{
    const unlost_model *model = unlost_model_load(scene, files[0], error);
    unlost_environment *sky = model ? unlost_environment_load(engine, files[1], error) : NULL;
    if (!sky)
        return false;
    root = unlost_model_get_info(model).root;
    unlost_scene_set_lighting(scene, &(unlost_lighting){.environment = sky}, NULL);
    unlost_scene_set_background(scene, &(unlost_background){.sky = UNLOST_SKY_LIGHTING}, NULL);
    unlost_environment_release(sky);

    unlost_box box = {0};
    unlost_scene_get_bounds(scene, &box);
    const float middle = (box.min[1] + box.max[1]) / 2, height = box.max[1] - box.min[1];
    unlost_scene_set_camera(
        scene, &(unlost_camera){.position = {0, middle, 3 * height}, .target = {0, middle, 0}});

    const unlost_light light = {.type = UNLOST_LIGHT_DIRECTIONAL, .direction = {1, -2, -1}};
    unlost_node *sun = unlost_node_create(scene, &(unlost_node_desc){.light = light}, error);
    return sun && unlost_shadow_create(sun, NULL, error);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: spin MODEL ENVIRONMENT\n", stderr);
        return 2;
    }
    unlost_error error;
    unlost_surface *window = NULL;
    unlost_scene *scene = NULL;
    unlost_engine *engine = unlost_engine_create(NULL, &error);
    if (engine) {
        unlost_enable_scene_recovery(engine, NULL);
        window = unlost_surface_create(engine, &(unlost_surface_desc){.window = true}, &error);
    }
    if (window)
        scene = unlost_scene_create(window, &(unlost_scene_desc){.update = turn}, &error);
    const bool good = scene && populate(engine, scene, argv + 1, &error) &&
                      unlost_engine_run(engine, &error) == UNLOST_OK;
    if (!good)
        fprintf(stderr, "%s\n", error.message);
    unlost_scene_destroy(scene);
    unlost_engine_destroy(engine);
    return !good;
}
