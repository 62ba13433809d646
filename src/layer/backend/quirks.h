/* How backends differ. Each has its own table, in its platform.h; shared code asks `ul_quirk`, and
 * the compiler drops what does not apply. False is what the WebGPU specification would suggest. */
#pragma once

#include <stdbool.h>

typedef struct ul_quirks {
    /* How it answers: */
    bool errors_come_late;           /* After the call has returned; see device/late_errors.h. */
    bool requests_are_answered_late; /* For adapters and devices. */
    bool has_callback_modes;         /* If not, every callback is spontaneous. */
    bool aborts_on_unhandled_error;  /* Programs rely on it, so the layer does the same. */
    bool cannot_time_waits;          /* A wait for its queue ends only with the work. */
    bool describes_compilations;     /* At once, and with more than the module's error. */
    bool always_reports_loss;        /* Also for a refused request, and at the last release, which
                                        destroys. */

    /* Adapters: */
    bool lists_adapters;          /* If not, they can only be requested, and not found again. */
    bool instances_go_stale;      /* One from before a reset may never list its adapters again. */
    bool instances_list_once;     /* Its list stays as it was, even with a GPU gone. */
    bool opengl_needs_one_thread; /* It aborts if one thread keeps another waiting for a second. */

    /* A lost device: */
    bool loss_reason_is_reliable;
    bool lost_device_takes_calls; /* Harmlessly, and it hinders no new one. */
    bool hides_loss_in_errors;    /* It gives a device up, and calls that a validation error. */
    bool aborts_on_releasing_lost_frame; /* An unpresented one, of a device that it gave up. */

    /* Surfaces: */
    bool frames_expire; /* Nothing is presented; a frame ends when the program yields. */
    bool waits_endlessly_for_frames;
    bool repeats_open_frame; /* Until it is presented, each request gives the same one. */
    bool cannot_unconfigure; /* Only releasing the surface frees its swapchain, and the device. */

    /* Faults that a loss or a replay would bring out: */
    bool bundles_miss_stencil_reference; /* Only a pipeline of the pass itself applies it. */
    bool misses_lazy_zeroing;            /* Some first uses of memory do not zero it. */
    bool destroys_textures_being_zeroed; /* It loses track of that work. */
    bool aborts_on_layered_copies;       /* If the layers need more than two barriers. */

    /* Other faults: */
    bool writes_pass_pending_maps;
    bool small_writes_are_slow; /* Each allocates its own staging memory. */
} ul_quirks;
