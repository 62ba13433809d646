#include "cli/viewer/viewer.h"

#include <SDL3/SDL_stdinc.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/viewer/captions.h"
#include "cli/viewer/command_line.h"
#include "cli/viewer/overlay.h"
#include "common/clock.h"

enum {
    PROGRESS_INTERVAL_MS = 50,
    BUSY_UNMENTIONED_MS = 300 /* So that a quick load makes nothing flash. */
};

struct ul_viewer {
    ul_viewer_desc desc;
    ul_command_line line;
    unlost_engine *engine;
    unlost_surface *surface;
    ul_overlay *overlay;
    bool overlay_tried;
    char *note;
    struct {
        char what[256];
        double fraction;
        bool until_first_frame;
        uint64_t next_draw_ms;
    } progress;
    uint64_t idle_ms; /* When no context was last busy. */
    uint64_t frames_seen;
    bool all_keys;
    bool quit;
    char **argv;
    bool starts_over;
};

ul_viewer *ul_viewer_create(const ul_viewer_desc *desc, int argc, char **argv)
{
    ul_command_line line;
    ul_command_line_read(&line, desc, argc, argv);
    ul_viewer *viewer = malloc(sizeof *viewer);
    if (!viewer)
        UL_FAIL(EXIT_FAILURE, "out of memory");
    *viewer = (ul_viewer){.desc = *desc, .line = line, .argv = argv};
    return viewer;
}

char **ul_viewer_operands(const ul_viewer *viewer)
{
    return viewer->line.operands;
}

static bool on_input(const unlost_input *input, void *userdata)
{
    ul_viewer *viewer = userdata;
    if (input->type != UNLOST_INPUT_KEY_DOWN || input->repeat)
        return false;
    switch (input->key) {
    case UNLOST_KEY_ESCAPE:
    case 'q':
        viewer->quit = true;
        return true;
    case 'h':
        viewer->all_keys = !viewer->all_keys;
        return true;
#ifndef UNLOST_NO_DEBUG_LOSS
    case 'l':
        unlost_lose_device(unlost_engine_device(viewer->engine), 0);
        return true;
    case 'x':
        wgpuDeviceDestroy(unlost_engine_device(viewer->engine));
        unlost_surface_set_title(viewer->surface, "The device is destroyed, and stays down");
        ul_notice("the device is destroyed, and stays down");
        return true;
#endif
    default:
        return false;
    }
}

static _Noreturn void give_up(ul_viewer *viewer, const unlost_error *error, const char *advice)
{
    ul_viewer_destroy(viewer);
    UL_FAIL(EXIT_FAILURE, "%s%s", error->message, advice);
}

static void start_over(void *viewer)
{
    ((ul_viewer *)viewer)->starts_over = true;
}

unlost_surface *ul_viewer_open(ul_viewer *viewer)
{
    const ul_command_line *line = &viewer->line;
    char title[64];
    snprintf(title, sizeof title, "unlost %s", viewer->desc.name);
    unlost_error error;
    viewer->engine = unlost_engine_create(
        &(unlost_engine_desc){.label = title,
                              .power_preference = WGPUPowerPreference_HighPerformance,
                              .fixed_step = line->output ? 1.0 / 60 : 0,
                              .on_demand = viewer->desc.on_demand && !line->frames,
                              .start_over = start_over,
                              .userdata = viewer},
        &error);
    if (!viewer->engine)
        give_up(viewer, &error, "");
    viewer->surface = unlost_surface_create(viewer->engine,
                                            &(unlost_surface_desc){.window = !line->output,
                                                                   .title = title,
                                                                   .width = line->width,
                                                                   .height = line->height,
                                                                   .clear = viewer->desc.clear,
                                                                   .input = on_input,
                                                                   .userdata = viewer},
                                            &error);
    if (!viewer->surface)
        give_up(viewer, &error,
                error.status == UNLOST_ERROR_IO ? "; --output FILE.png needs no display" : "");
    unlost_enable_sprite_recovery(viewer->engine, NULL);
    unlost_enable_text_recovery(viewer->engine, NULL);
    ul_viewer_show_progress(viewer, "Loading", -1);
    viewer->progress.next_draw_ms = 0;
    return viewer->surface;
}

unlost_engine *ul_viewer_engine(const ul_viewer *viewer)
{
    return viewer->engine;
}

void ul_viewer_set_note(ul_viewer *viewer, const char *note)
{
    free(viewer->note);
    viewer->note = note && *note ? strdup(note) : NULL;
}

void ul_viewer_set_progress(ul_viewer *viewer, const char *what, double fraction)
{
    /* Cut between characters, if it is too long. */
    SDL_utf8strlcpy(viewer->progress.what, what ? what : "", sizeof viewer->progress.what);
    viewer->progress.fraction = fraction;
    viewer->progress.until_first_frame = false;
}

static void describe_window(ul_viewer *viewer, ul_overlay_contents *contents, ul_captions *captions)
{
    ul_captions_write(captions, viewer->engine, viewer->desc.controls, viewer->all_keys);
    contents->keys = captions->keys;
    contents->actions = captions->actions;
    contents->status = captions->status;

    const uint64_t now = ul_now_ms();
    if (!unlost_engine_get_info(viewer->engine).busy)
        viewer->idle_ms = now;
    if (*viewer->progress.what) {
        contents->progress = viewer->progress.what;
        contents->fraction = viewer->progress.fraction;
        contents->alone = viewer->progress.until_first_frame;
    } else if (now - viewer->idle_ms > BUSY_UNMENTIONED_MS) {
        contents->progress = "Loading";
        contents->fraction = -1;
    }
}

/* A file gets the note alone, so that a loss leaves no mark on it. */
static void refresh_overlay(ul_viewer *viewer)
{
    if (!viewer->overlay_tried && (viewer->note || !viewer->line.output)) {
        unlost_error error;
        viewer->overlay_tried = true;
        viewer->overlay = ul_overlay_create(viewer->surface, &error);
        if (!viewer->overlay)
            ul_notice("there will be no text on the picture: %s", error.message);
    }
    ul_overlay_contents contents = {.note = viewer->note};
    ul_captions captions;
    if (!viewer->line.output)
        describe_window(viewer, &contents, &captions);
    if (viewer->overlay)
        ul_overlay_show(viewer->overlay, &contents);
}

static bool has_quit(const ul_viewer *viewer)
{
    return viewer->quit || unlost_surface_get_info(viewer->surface).closed;
}

bool ul_viewer_show_progress(ul_viewer *viewer, const char *what, double fraction)
{
    if (viewer->line.output)
        return true;
    ul_viewer_set_progress(viewer, what, fraction);
    viewer->progress.until_first_frame = true;
    if (ul_now_ms() >= viewer->progress.next_draw_ms) {
        refresh_overlay(viewer);
        unlost_engine_settle(viewer->engine, PROGRESS_INTERVAL_MS, NULL);
        viewer->progress.next_draw_ms = ul_now_ms() + PROGRESS_INTERVAL_MS;
    }
    return !has_quit(viewer);
}

/* Just after the submission, when the frame's work is still in flight. */
static void lose_on_cue(const ul_viewer *viewer, uint64_t frame)
{
#ifdef UNLOST_NO_DEBUG_LOSS
    (void)viewer, (void)frame;
#else
    for (size_t i = 0; i < viewer->line.loss_count; i++) {
        if (viewer->line.lose_at[i] == frame)
            unlost_lose_device(unlost_engine_device(viewer->engine), 0);
    }
#endif
}

static unlost_status render_to_file(ul_viewer *viewer, unlost_error *error)
{
    unlost_engine *engine = viewer->engine;
    unlost_status status = UNLOST_OK;
    refresh_overlay(viewer);
    for (uint64_t frame = 1; status == UNLOST_OK && frame <= viewer->line.frames; frame++) {
        if (frame == 1 || unlost_engine_get_info(engine).busy)
            status = unlost_engine_settle(engine, 0, error);
        if (status == UNLOST_OK)
            status = unlost_engine_render(engine, error);
        lose_on_cue(viewer, frame);
    }
    refresh_overlay(viewer);
    if (status == UNLOST_OK)
        status = unlost_engine_settle(engine, 0, error);
    if (status != UNLOST_OK)
        return status;
    if (unlost_engine_get_info(engine).webgpu_errors)
        return unlost_fail(error, UNLOST_ERROR_UNSUPPORTED,
                           "%s is not written, since WebGPU reported errors", viewer->line.output);
    return unlost_surface_write_png(viewer->surface, viewer->line.output, error);
}

/* The viewer's own part of each turn in a window. */
static bool attend(void *userdata)
{
    ul_viewer *viewer = userdata;
    const unlost_engine_info engine = unlost_engine_get_info(viewer->engine);
    if (engine.frames != viewer->frames_seen)
        lose_on_cue(viewer, viewer->frames_seen = engine.frames);
    if (viewer->line.frames && engine.frames >= viewer->line.frames)
        viewer->quit = true;
    if (viewer->quit)
        unlost_engine_stop(viewer->engine);
    else if (engine.state == UNLOST_RUNNING)
        refresh_overlay(viewer);
    return false;
}

static void run_window(ul_viewer *viewer, unlost_error *error)
{
    if (viewer->progress.until_first_frame)
        ul_viewer_set_progress(viewer, NULL, 0);
    const unlost_context_desc attendant = {
        .kind = UNLOST_KIND_TEXT, .order = INT_MAX, .pump = attend, .userdata = viewer};
    if (!unlost_context_create(viewer->engine, &attendant, error))
        return;
    unlost_engine_run(viewer->engine, NULL);
    /* After X the window stays, to show that nothing comes back. */
    while (!has_quit(viewer) && unlost_engine_turn(viewer->engine) == UNLOST_DESTROYED)
        continue;
}

int ul_viewer_run(ul_viewer *viewer)
{
    unlost_error error = {0};
    if (viewer->line.output)
        render_to_file(viewer, &error);
    else
        run_window(viewer, &error);
    /* The layer has given the cause. */
    if (unlost_engine_get_info(viewer->engine).state == UNLOST_FAILED)
        return EXIT_FAILURE;
    if (error.status == UNLOST_OK)
        return EXIT_SUCCESS;
    ul_notice("%s", error.message);
    return EXIT_FAILURE;
}

void ul_viewer_destroy(ul_viewer *viewer)
{
    ul_overlay_destroy(viewer->overlay);
    unlost_engine_destroy(viewer->engine);
    if (viewer->starts_over) {
        /* A viewer holds nothing that its command line does not give again. */
        execv("/proc/self/exe", viewer->argv);
        ul_notice("cannot start over: %s", strerror(errno));
    }
    free(viewer->note);
    free(viewer);
}
