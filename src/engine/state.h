/* The engine's structures, and the functions that cross its files. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>
#include <unlost/texture.h>

#define UL_KIND_BIT(kind) (1U << (kind))

struct unlost_context {
    TAILQ_ENTRY(unlost_context) link;
    unlost_engine *engine;
    unlost_context_desc desc;
    uint32_t width, height; /* As last told to `resize`. */
    bool registered;
    bool orphaned; /* Its surface has been destroyed. */
    bool dead;     /* Destroyed inside a callback, while the list may be being walked. */
};

typedef struct ul_window ul_window;

struct unlost_surface {
    TAILQ_ENTRY(unlost_surface) link;
    unlost_surface_info info;
    unlost_surface_desc desc;
    ul_window *window;   /* NULL if offscreen. */
    WGPUTexture texture; /* A window has one only during a frame. */
    uint64_t epoch;      /* The engine's, when it was last drawn. 0: not at this size. */
};

typedef struct ul_timer {
    TAILQ_ENTRY(ul_timer) link;
    uint64_t due_ns;
    uint32_t (*fire)(void *userdata);
    void *userdata;
} ul_timer;

typedef struct ul_handle {
    TAILQ_ENTRY(ul_handle) link;
    uint64_t id;
    unlost_kind kind;
    unlost_recovery_callbacks callbacks;
    bool enabled;
    bool listening; /* It was enabled at the present loss, and is owed the outcome. */
    bool newly_lost;
} ul_handle;

typedef struct ul_rebuilder {
    TAILQ_ENTRY(ul_rebuilder) link;
    uint64_t id;
    unlost_kind kind;
    unlost_rebuilder_desc desc;
    unlost_registration registration; /* Zero until the layer has it. */
    char name[];
} ul_rebuilder;

typedef struct ul_mipmapper ul_mipmapper;

typedef enum ul_loss_phase {
    UL_NO_LOSS,
    UL_AWAY,
    UL_RESUMING /* The device is back, and `on_recovered` waits for a frame. */
} ul_loss_phase;

struct unlost_engine {
    TAILQ_ENTRY(unlost_engine) link; /* Among the live ones of the process. */
    pthread_t thread;
    bool exiting; /* Its thread is ending, so what the program's callbacks point at may be gone. */

    WGPUInstance instance;
    WGPUAdapter adapter;
    WGPUDevice device;
    WGPUQueue queue;
    atomic_uint holds; /* The program's, and one for each texture and pending WebGPU callback. */
    atomic_uint_fast64_t webgpu_errors;
    TAILQ_HEAD(, ul_storage) storages; /* One for each GPU texture behind an unlost_texture. */
    size_t textures;
    ul_mipmapper *mipmappers;

    TAILQ_HEAD(, unlost_surface) surfaces;
    TAILQ_HEAD(ul_contexts, unlost_context) contexts; /* By order. */
    TAILQ_HEAD(, ul_timer) timers;
    unsigned callback_depth;

    double fixed_step, time;
    uint64_t frames, last_frame_ns;
    uint64_t active_ns; /* When a turn last had something to do. */
    atomic_bool asleep; /* In SDL's event queue, so that only an event wakes it. */
    atomic_uint frames_in_flight;
    atomic_bool frame_requested;
    bool redraw; /* The picture is owed again, but no update is. */
    bool on_demand, running, busy;

    TAILQ_HEAD(, ul_handle) handles;
    TAILQ_HEAD(, ul_rebuilder) rebuilders; /* By kind. */
    uint64_t last_id;
    void *resources;     /* A tsearch tree. */
    unsigned kept_kinds; /* As the layer has been told. It lags behind the handles in a loss. */
    size_t spoiled[UNLOST_KIND_SCENE + 1]; /* Live resources whose contents a loss took. */
    bool unsettled;                        /* Changes wait for the end of a loss. */
    ul_loss_phase phase;
    uint64_t epoch; /* 1, and one more at each loss. */
    unlost_error failure;
    bool failure_shown;

    uint64_t lost_ns;
    bool slowness_told, retry_declined;
    bool quiet, no_message_box;
    void (*start_over)(void *userdata);
    void *userdata;
};

static inline bool ul_device_is_here(const unlost_engine *engine)
{
    return unlost_get_state(engine->device) == UNLOST_RUNNING;
}

/* engine.c */
unlost_engine *ul_engine_hold(unlost_engine *engine);
void ul_engine_drop(unlost_engine *engine);

/* exit.c. Forgetting an engine lets its work finish, unless it was never watched. */
void ul_exit_watch(unlost_engine *engine);
void ul_exit_forget(unlost_engine *engine);

/* error.c */
unlost_status ul_fail_for_memory(unlost_error *error);
/* Between these two, a WebGPU error becomes the result, named `what`, with `invalid` as the status
 * of a validation error. One that is known only after a loss is reported as uncaptured. */
void ul_catch_begin(unlost_engine *engine);
unlost_status ul_catch_end(unlost_engine *engine, const char *what, unlost_status invalid,
                           unlost_error *error);
void ul_report_uncaptured(unlost_engine *engine, WGPUStringView message);
int ul_text_length(WGPUStringView text);
#define UL_PRINT_VIEW(text) ul_text_length(text), (text).data ? (text).data : ""

/* device.c. Fills in the engine's four WebGPU handles, or as many as it could. */
unlost_status ul_device_open(unlost_engine *engine, const unlost_engine_desc *desc,
                             unlost_error *error);
unlost_status ul_check_extent(const unlost_engine *engine, const char *name, uint32_t width,
                              uint32_t height, unlost_error *error);
WGPUSampler ul_create_sampler(const unlost_engine *engine, const unlost_sampler_desc *desc);
/* Finishes, submits and releases `encoder`. */
void ul_submit_labelled(const unlost_engine *engine, WGPUCommandEncoder encoder, const char *label);

/* context.c. The program's callbacks run between these two. */
void ul_callbacks_enter(unlost_engine *engine);
void ul_callbacks_leave(unlost_engine *engine);

/* loop.c */
unlost_state ul_engine_service(unlost_engine *engine);
void ul_engine_nap(const unlost_engine *engine);
/* Serves until the device is here, or has ended. */
unlost_status ul_engine_await_device(unlost_engine *engine, unlost_error *error);

/* frame.c */
typedef struct ul_frame_plan {
    bool update;
    /* Optional. Records more, after the last context. */
    void (*epilogue)(WGPUCommandEncoder encoder, void *userdata);
    void *userdata;
} ul_frame_plan;
/* False if the device turned out to be away, and nothing was called. */
bool ul_frame_run(unlost_engine *engine, const ul_frame_plan *plan);

/* recovery.c */
bool ul_kind_is_valid(unlost_kind kind);
const char *ul_kind_name(unlost_kind kind);
unlost_status ul_recovery_attach(unlost_engine *engine, unlost_error *error);
/* Does what had to wait until the layer's recovery was over. */
void ul_recovery_follow(unlost_engine *engine, unlost_state state);
void ul_recovery_note_frame(unlost_engine *engine);
void ul_recovery_clear(unlost_engine *engine);

/* rebuilders.c */
void ul_rebuilders_sync(unlost_engine *engine);
void ul_rebuilders_remove(unlost_engine *engine, uint64_t id);

/* resources.c */
void ul_resources_follow_kinds(unlost_engine *engine);
void ul_resources_spoil_unkept(unlost_engine *engine);
void ul_resources_clear(unlost_engine *engine);

/* texture/watch.c */
void ul_textures_fit(unlost_engine *engine, uint32_t max_side);

/* texture/mipmaps.c */
void ul_mipmappers_clear(unlost_engine *engine);

/* readback.c. `surface` is the one that `texture` belongs to, if any. */
unlost_status ul_read_back(unlost_engine *engine, WGPUTexture texture, unlost_surface *surface,
                           unlost_image *image, unlost_error *error);
