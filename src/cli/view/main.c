/* unlost view: a glTF model, or the built-in scene, on a device that may be lost. */
#include <stdio.h>
#include <string.h>

#include "cli/view/must.h"
#include "cli/view/orbit.h"
#include "cli/view/reach.h"
#include "cli/view/showcase.h"
#include "cli/view/stage.h"
#include "cli/viewer/viewer.h"

typedef struct view {
    ul_viewer *viewer;
    unlost_surface *surface;
    unlost_scene *scene;
    unlost_model *model;
    ul_showcase showcase;
    ul_stage stage;
    ul_orbit orbit;
    uint32_t animation;
} view;

static void update(const unlost_frame *frame, void *userdata)
{
    const view *self = userdata;
    if (!self->model)
        ul_showcase_pose(&self->showcase, frame->time);
    if (!self->model || unlost_model_get_animation(self->model, self->animation).duration > 0)
        unlost_engine_request_frame(frame->engine);
}

static void aim(const view *self)
{
    const unlost_camera camera = ul_orbit_camera(&self->orbit);
    unlost_scene_set_camera(self->scene, &camera);
}

/* Brings `focus` into view, from the side that the camera is on. */
static void show(view *self, const unlost_box *bounds, const unlost_box *focus)
{
    const unlost_surface_info surface = unlost_surface_get_info(self->surface);
    ul_stage_fit(&self->stage, bounds);
    ul_orbit_frame(&self->orbit, focus, (float)surface.width / (float)surface.height);
    aim(self);
}

static bool next_animation(view *self)
{
    const uint32_t count = self->model ? unlost_model_get_info(self->model).animation_count : 0;
    if (count == 0)
        return false;
    self->animation = (self->animation + 1) % count;
    unlost_model_stop(self->model);
    unlost_model_play(self->model, self->animation, NULL, NULL);
    unlost_box reach;
    if (ul_reach_of(self->scene, self->model, self->animation, &reach))
        show(self, &reach, &reach);
    return true;
}

static bool input(const unlost_input *event, void *userdata)
{
    view *self = userdata;
    if (!self->stage.scene) /* Still loading. */
        return false;
    if (event->type == UNLOST_INPUT_KEY_DOWN && event->key == 'n')
        return next_animation(self);
    if (!ul_orbit_steer(&self->orbit, event, unlost_surface_get_info(self->surface).height))
        return false;
    aim(self);
    return true;
}

static void choose_shadows(const char *name, ul_stage_desc *stage)
{
    static const char *const names[] = {
        [UNLOST_SHADOW_PCF] = "pcf", [UNLOST_SHADOW_ESM] = "esm", [UNLOST_SHADOW_CSM] = "csm"};
    for (unlost_shadow_type type = 0; type <= UNLOST_SHADOW_CSM; type++) {
        if (strcmp(name, names[type]) == 0) {
            stage->shadows = true;
            stage->shadow_type = type;
        }
    }
    if (!stage->shadows && strcmp(name, "off") != 0)
        UL_FAIL(UL_EXIT_USAGE, "--shadows takes esm, csm, pcf or off, not \"%s\"", name);
}

static void name_what_is_ignored(const view *self, const char *location)
{
    char list[400] = "";
    size_t length = 0;
    for (const char *const *name = unlost_model_get_ignored(self->model); *name; name++) {
        ul_notice("%s: shown without %s", location, *name);
        if (length < sizeof list)
            length += (size_t)snprintf(list + length, sizeof list - length, "%s %s",
                                       length ? "," : "Shown without", *name);
    }
    /* A window's user may have no terminal. A file gets the model alone. */
    if (unlost_surface_get_info(self->surface).window)
        ul_viewer_set_note(self->viewer, list);
}

static bool show_progress(float share, void *userdata)
{
    const view *self = userdata;
    char words[100];
    snprintf(words, sizeof words, "Loading %s", basename(ul_viewer_operands(self->viewer)[0]));
    return ul_viewer_show_progress(self->viewer, words, share);
}

/* Returns false if the user quit meanwhile. */
static bool populate(view *self, const char *location, ul_stage_desc *stage)
{
    unlost_engine *engine = ul_viewer_engine(self->viewer);
    unlost_error error;
    if (location) {
        const unlost_model_desc desc = {.progress = show_progress, .userdata = self};
        self->model = unlost_model_load_with(self->scene, location, &desc, &error);
        if (!self->model && error.status == UNLOST_ERROR_VETOED)
            return false;
        ul_must(self->model, &error);
        stage->model = unlost_model_get_info(self->model);
        name_what_is_ignored(self, location);
    } else {
        self->showcase = ul_showcase_create(engine, self->scene);
    }
    unlost_box bounds;
    if (!(location ? ul_reach_of(self->scene, self->model, 0, &bounds)
                   : unlost_scene_get_bounds(self->scene, &bounds))) {
        unlost_fail(&error, UNLOST_ERROR_BAD_DATA, "%s: there is no mesh to show",
                    location ? location : "the scene");
        ul_must(NULL, &error);
    }
    self->stage = ul_stage_build(engine, self->scene, stage);
    show(self, &bounds, location ? &bounds : &ul_showcase_focus);
    return true;
}

static void close_view(void *userdata)
{
    const view *self = userdata;
    unlost_scene_destroy(self->scene);
    ul_viewer_destroy(self->viewer);
}

int main(int argc, char **argv)
{
    ul_stage_desc stage = {0};
    const char *shadows = "esm";
    const ul_viewer_option options[] = {
        {"env", "FILE", "light with a Radiance .hdr, Babylon .env or DDS cube (path or URL)",
         &stage.environment},
        {"shadows", "TYPE", "esm (the default), csm, pcf or off", &shadows}};
    const ul_viewer_desc desc = {
        .name = "view",
        .operands = "[MODEL]",
        .summary = "Shows a .gltf or .glb from a path or URL, or else a built-in scene.",
        .controls = "  drag, arrows  turn; with the right button, pan\n"
                    "  wheel, + -    zoom\n"
                    "  N             play the model's next animation\n",
        .options = options,
        .option_count = sizeof options / sizeof *options,
        .max_operands = 1,
        .on_demand = true};
    ul_viewer *viewer = ul_viewer_create(&desc, argc, argv);
    choose_shadows(shadows, &stage);

    unlost_error error;
    view self = {.viewer = viewer, .surface = ul_viewer_open(viewer), .orbit = ul_first_orbit};
    ul_before_giving_up(close_view, &self);
    unlost_enable_scene_recovery(ul_viewer_engine(viewer), NULL);
    const unlost_scene_desc scene = {.update = update, .input = input, .userdata = &self};
    self.scene = ul_must(unlost_scene_create(self.surface, &scene, &error), &error);
    const bool wanted = populate(&self, ul_viewer_operands(viewer)[0], &stage);
    const int status = wanted ? ul_viewer_run(viewer) : EXIT_SUCCESS;
    close_view(&self);
    return status;
}
