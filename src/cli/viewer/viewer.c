#include "cli/viewer/viewer.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/viewer/command_line.h"
#include "cli/viewer/overlay.h"

struct ul_viewer {
    ul_viewer_desc desc;
    ul_command_line line;
    unlost_engine *engine;
    unlost_surface *surface;
    ul_overlay *overlay;
    bool overlay_tried;
    char *note;
    bool quit;
};

ul_viewer *ul_viewer_create(const ul_viewer_desc *desc, int argc, char **argv)
{
    ul_command_line line;
    ul_command_line_read(&line, desc, argc, argv);
    ul_viewer *viewer = malloc(sizeof *viewer);
    if (!viewer)
        UL_FAIL(EXIT_FAILURE, "out of memory");
    *viewer = (ul_viewer){.desc = *desc, .line = line};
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
                              .on_demand = viewer->desc.on_demand && !line->frames},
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
    unlost_enable_text_recovery(viewer->engine, NULL);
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

static void describe_device(const ul_viewer *viewer, char *text, size_t size)
{
    WGPUDevice device = unlost_engine_device(viewer->engine);
    const unlost_counters counters = unlost_get_counters(device);
    char last[64] = "";
    if (counters.recoveries)
        snprintf(last, sizeof last, ", last recovery: %.0f ms",
                 (double)counters.last_recovery_us / 1000);
    snprintf(text, size, "%s\nlosses: %" PRIu64 "%s%s", unlost_get_capabilities(device).adapter,
             counters.losses, last,
             unlost_engine_get_info(viewer->engine).fallback
                 ? "\nHardware acceleration is unavailable."
                 : "");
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
    char status[320] = "";
    if (!viewer->line.output)
        describe_device(viewer, status, sizeof status);
    if (viewer->overlay)
        ul_overlay_show(viewer->overlay, status, viewer->note ? viewer->note : "");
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

static void run_window(ul_viewer *viewer)
{
    unlost_engine_start(viewer->engine);
    for (uint64_t seen = 0; !viewer->quit && !unlost_surface_get_info(viewer->surface).closed;) {
        if (unlost_engine_get_info(viewer->engine).state == UNLOST_RUNNING)
            refresh_overlay(viewer);
        if (unlost_engine_turn(viewer->engine) == UNLOST_FAILED)
            return;
        const uint64_t frames = unlost_engine_get_info(viewer->engine).frames;
        if (frames != seen)
            lose_on_cue(viewer, seen = frames);
        if (viewer->line.frames && frames >= viewer->line.frames)
            return;
    }
}

int ul_viewer_run(ul_viewer *viewer)
{
    unlost_error error = {0};
    if (viewer->line.output)
        render_to_file(viewer, &error);
    else
        run_window(viewer);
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
    free(viewer->note);
    free(viewer);
}
