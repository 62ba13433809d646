/* A scene as a context of the engine. */
#include <stdio.h>
#include <stdlib.h>

#include "scene/environment/environment.h"
#include "scene/model/model.h"
#include "scene/render/renderer.h"
#include "scene/shadow/shadow.h"
#include "scene/support/host.h"

static void update(const unlost_frame *frame, void *userdata)
{
    const unlost_scene *scene = userdata;
    for (unlost_model *model = scene->models; model; model = model->next)
        ul_model_advance(model, frame->step);
    if (scene->desc.update)
        scene->desc.update(frame, scene->desc.userdata);
}

static void draw(const unlost_frame *frame, void *userdata)
{
    unlost_scene *scene = userdata;
    unlost_error error;
    const bool drawn = ul_renderer_draw(scene->renderer, scene, frame, &error);
    if (!drawn && !scene->failing)
        fprintf(stderr, "unlost: cannot draw a scene: %s\n", error.message);
    scene->failing = !drawn;
}

static bool input(const unlost_input *event, void *userdata)
{
    const unlost_scene *scene = userdata;
    return scene->desc.input && scene->desc.input(event, scene->desc.userdata);
}

/* All else comes back by itself. Textures shrink in the engine, and tell their materials. */
static void shrink(WGPUDevice device, const unlost_capabilities *offered, void *userdata)
{
    (void)device;
    const unlost_scene *scene = userdata;
    ul_renderer_shrink(scene->renderer, offered->limits.maxTextureDimension2D);
    for (uint32_t i = 0; i < scene->shadow_count; i++)
        ul_shadow_shrink(scene->shadows[i], offered->limits.maxTextureDimension2D);
}

static unlost_status fit_shadows(const unlost_rebuild *rebuild, void *userdata)
{
    const unlost_scene *scene = userdata;
    const uint32_t max_side = rebuild->capabilities->limits.maxTextureDimension2D;
    for (uint32_t i = 0; i < scene->shadow_count; i++)
        if (!ul_shadow_resize(scene->shadows[i], max_side, rebuild->error))
            return rebuild->error->status;
    return UNLOST_OK;
}

unlost_scene *unlost_scene_create(unlost_surface *surface, const unlost_scene_desc *desc,
                                  unlost_error *error)
{
    if (!surface) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "a scene needs a surface");
        return NULL;
    }
    unlost_scene *scene = ul_allocate(1, sizeof *scene, error);
    if (!scene)
        return NULL;
    const unlost_surface_info info = unlost_surface_get_info(surface);
    scene->engine = info.engine;
    scene->desc = desc ? *desc : (unlost_scene_desc){0};

    const unlost_context_desc context = {.kind = UNLOST_KIND_SCENE,
                                         .surface = surface,
                                         .order = scene->desc.order,
                                         .update = update,
                                         .draw = draw,
                                         .input = input,
                                         .userdata = scene};
    scene->renderer =
        ul_renderer_create(info.engine, info.format, scene->desc.no_msaa ? 1 : 4, error);
    const unlost_rebuilder_desc rebuilder = {
        .name = "scene", .rebuild = fit_shadows, .shrink = shrink, .userdata = scene};
    if (scene->renderer)
        scene->rebuilder =
            unlost_kind_add_rebuilder(info.engine, UNLOST_KIND_SCENE, &rebuilder, error);
    if (!scene->rebuilder.id ||
        !(scene->context = unlost_context_create(info.engine, &context, error))) {
        unlost_scene_destroy(scene);
        return NULL;
    }
    return scene;
}

void unlost_scene_destroy(unlost_scene *scene)
{
    if (!scene)
        return;
    unlost_context_destroy(scene->context);
    unlost_disable_recovery(scene->engine, scene->rebuilder);
    while (scene->models)
        unlost_model_destroy(scene->models);
    while (scene->root.first_child)
        ul_node_free(scene->root.first_child);
    unlost_environment_release(scene->lighting.environment);
    unlost_environment_release(scene->background.cube);
    ul_renderer_destroy(scene->renderer);
    free(scene);
}

void unlost_scene_set_camera(unlost_scene *scene, const unlost_camera *camera)
{
    scene->camera = camera ? *camera : (unlost_camera){0};
}

/* Moves the scene's reference from one environment to another. */
static unlost_status exchange(const unlost_scene *scene, unlost_environment *old,
                              unlost_environment *fresh, unlost_error *error)
{
    if (fresh && fresh->engine != scene->engine)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "the environment is another engine's");
    unlost_environment_acquire(fresh);
    unlost_environment_release(old);
    return UNLOST_OK;
}

unlost_status unlost_scene_set_lighting(unlost_scene *scene, const unlost_lighting *lighting,
                                        unlost_error *error)
{
    const unlost_lighting fresh = lighting ? *lighting : (unlost_lighting){0};
    if ((unsigned)fresh.tone_mapping > UNLOST_TONE_NONE)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "there is no tone_mapping %u",
                           fresh.tone_mapping);
    const unlost_status status =
        exchange(scene, scene->lighting.environment, fresh.environment, error);
    if (status == UNLOST_OK)
        scene->lighting = fresh;
    return status;
}

unlost_status unlost_scene_set_background(unlost_scene *scene, const unlost_background *background,
                                          unlost_error *error)
{
    const unlost_background fresh = background ? *background : (unlost_background){0};
    if ((unsigned)fresh.sky > UNLOST_SKY_CUBE)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "there is no sky %u", fresh.sky);
    if (fresh.sky == UNLOST_SKY_CUBE && !fresh.cube)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "UNLOST_SKY_CUBE needs a cube");
    const unlost_status status = exchange(scene, scene->background.cube, fresh.cube, error);
    if (status == UNLOST_OK)
        scene->background = fresh;
    return status;
}

unlost_lighting unlost_scene_get_lighting(const unlost_scene *scene)
{
    return scene->lighting;
}

bool unlost_scene_get_bounds(unlost_scene *scene, unlost_box *bounds)
{
    return ul_renderer_measure(scene->renderer, scene, bounds);
}
