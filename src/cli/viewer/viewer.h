/* What `unlost view` and `unlost map` share: options, the loop, the keys and the overlay. Each
 * function prints its error and exits: UL_EXIT_USAGE for a bad command line, EXIT_FAILURE
 * otherwise.
 *
 *     ul_viewer *viewer = ul_viewer_create(&desc, argc, argv);
 *     ...check the values of the program's own options...
 *     unlost_surface *surface = ul_viewer_open(viewer);
 *     ...enable the kind, load with ul_viewer_show_progress, register contexts...
 *     const int status = ul_viewer_run(viewer);
 *     ...destroy the renderer...
 *     ul_viewer_destroy(viewer);
 */
#pragma once

#include <unlost/engine.h>

#include "cli/fail.h"

/* An option of the program's own, beside --output, --frames, --size, --lose-at and --help. */
typedef struct ul_viewer_option {
    const char *name;     /* Without the dashes. */
    const char *argument; /* Such as "FILE"; NULL for a flag. */
    const char *help;
    const char **value; /* Set to the argument, or to "" for a flag. Untouched if absent. */
} ul_viewer_option;

typedef struct ul_viewer_desc {
    const char *name;     /* "view" */
    const char *operands; /* "[MODEL]" */
    const char *summary;
    /* Optional lines on the program's own keys and mouse, for --help and the overlay. Two or more
     * spaces part a line's keys from what they do. */
    const char *controls;
    const ul_viewer_option *options;
    size_t option_count;
    size_t max_operands;
    bool on_demand;  /* In a window, draw only when asked. */
    WGPUColor clear; /* Of the surface. */
} ul_viewer_desc;

typedef struct ul_viewer ul_viewer;

/* Reads the command line, and opens nothing. Exits after --help. */
ul_viewer *ul_viewer_create(const ul_viewer_desc *desc, int argc, char **argv);
/* They end in NULL. */
char **ul_viewer_operands(const ul_viewer *viewer);

/* Opens the engine, and a window that says "Loading" or, with --output, an offscreen surface. */
unlost_surface *ul_viewer_open(ul_viewer *viewer);
unlost_engine *ul_viewer_engine(const ul_viewer *viewer);

/* A line at the bottom of the overlay, such as an attribution; copied. The viewer itself adds the
 * note that acceleration is unavailable. */
void ul_viewer_set_note(ul_viewer *viewer, const char *note);

/* Says in the window what is being done, and how much of it: from 0 to 1, or below 0 if that is
 * not known. `what` is copied; NULL says nothing, or "Loading" while a context is busy. */
void ul_viewer_set_progress(ul_viewer *viewer, const char *what, double fraction);
/* The same from blocking work before ul_viewer_run, outside the engine's callbacks. Up to 20 times
 * a second it also serves the window, and draws every registered context with no update. The words
 * go with the first frame of the run. False once the user has quit. */
bool ul_viewer_show_progress(ul_viewer *viewer, const char *what, double fraction);

/* Runs the window until it closes. With --output, waits for every busy context, and after the last
 * frame writes the file. Returns the exit status, having printed any error. */
int ul_viewer_run(ul_viewer *viewer);
/* Runs the program anew, if the user has asked for that after a failed recovery. */
void ul_viewer_destroy(ul_viewer *viewer);
