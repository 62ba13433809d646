/* The faults to inject, and how they are read. vulkan/injector.h says what each means. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UL_ALWAYS UINT64_MAX

enum {
    UL_NAME_SIZE = 256
};

/* The counts at which something happens. */
typedef struct ul_cues {
    uint64_t *at;
    size_t count;
} ul_cues;

typedef struct ul_error_cue {
    const char *call; /* Static. NULL for none. */
    uint64_t first, count;
    int result;
} ul_error_cue;

/* Zeroed, it injects nothing. */
typedef struct ul_faults {
    ul_cues submit, wait, present, acquire, swapchain, call, oom, surface_lost;
    ul_cues kill, junk, hang, frameless, hidden, late_frame;
    ul_cues lose_at;
    uint64_t lose_every;
    uint64_t late, killer, watchdog, stillborn, refuse, absent;
    uint64_t max_texture, max_storage, max_workgroup, oom_above, oom_after;
    uint64_t stall, slow, long_job, reorder, stuck_create;
    ul_error_cue error, error_after;
    bool exclusive, one_device, no_timelines, anonymous, log, kill_hidden, stuck_destroy, cached;
    char pose[UL_NAME_SIZE], pose_after[UL_NAME_SIZE], bad_pipeline[UL_NAME_SIZE];
} ul_faults;

/* Both fill `faults` anew. On bad input they print one line, leave it zeroed and return false. */
bool ul_faults_parse(ul_faults *faults, const char *text);
bool ul_faults_read_environment(ul_faults *faults);

/* Leaves `faults` zeroed. */
void ul_faults_free(ul_faults *faults);

bool ul_cues_include(const ul_cues *cues, uint64_t count);

/* Prints "unlost-injector: ", the text and a newline to stderr, in one write. */
__attribute__((format(printf, 1, 2))) void ul_injector_say(const char *format, ...);
