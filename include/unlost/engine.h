/* One device, the surfaces that it draws on, and the contexts that draw on them. Zero means the
 * default throughout, a NULL descriptor is all zeros, and descriptors are copied.
 *
 * An engine and all that is made from it belong to the thread that created it, "the engine's",
 * which must be the main one if it has windows. Its callbacks run there too. No call waits for a
 * lost device unless it says so: WebGPU calls made meanwhile take effect once it is back. */
#ifndef UNLOST_ENGINE_H
#define UNLOST_ENGINE_H

#include <unlost/image.h>
#include <unlost/unlost.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct unlost_engine unlost_engine;
typedef struct unlost_surface unlost_surface;
typedef struct unlost_context unlost_context;

/* ---- The engine ---- */

typedef struct unlost_engine_desc {
    /* These four are asked for again at every recovery. */
    const char *label;
    WGPUPowerPreference power_preference;
    const WGPUFeatureName *required_features;
    size_t required_feature_count;
    const WGPULimits *required_limits; /* NULL: WebGPU's. A field that is zero is left at that. */

    unlost_policy policy; /* `pumped` is always set. */
    double fixed_step;    /* Seconds of each frame. 0: the time that has passed, at most 0.1. */
    bool on_demand;       /* While running, draw only when asked, resized or recovered. */
    bool no_message_box;  /* Report a failed recovery on stderr alone, even with a window. */
    /* Optional. After a failure that cannot be tried again in place, the box offers to start over,
     * and calls this if the user agrees. Make a new engine once this one's turn has returned. */
    void (*start_over)(void *userdata);
    void *userdata;
} unlost_engine_desc;

/**
 * Opens a device. With no hardware adapter it takes the fallback one, and says so on stderr. The
 * engine starts stopped, with no kind enabled.
 *
 * Ownership: the caller destroys the result.
 * Threads: any, which becomes the engine's.
 * Errors: UNLOST_ERROR_NO_DEVICE, UNLOST_ERROR_UNSUPPORTED for a feature or a limit,
 *   UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OUT_OF_MEMORY; the result is then NULL.
 */
UNLOST_EXPORT unlost_engine *unlost_engine_create(const unlost_engine_desc *desc,
                                                  unlost_error *error);

/**
 * Destroys the engine with its device, and its remaining surfaces, contexts and kinds' resources.
 * Destroy its renderers first. Textures may be released later. Accepts NULL.
 *
 * It first waits up to 10 s for the GPU, which settles WebGPU's own pending callbacks, but calls
 * none of the engine's. So does the thread of a program that ends with a live engine.
 *
 * Ownership: frees `engine`.
 * Threads: the engine's, outside its callbacks.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_engine_destroy(unlost_engine *engine);

/**
 * Return the engine's handles, which stay the same through every loss. What the program creates on
 * the device is kept while any kind is enabled.
 *
 * Ownership: the results are borrowed from `engine`.
 * Threads: any.
 * Errors: none.
 */
UNLOST_EXPORT WGPUDevice unlost_engine_device(const unlost_engine *engine);
UNLOST_EXPORT WGPUQueue unlost_engine_queue(const unlost_engine *engine);

typedef struct unlost_engine_info {
    unlost_state state;
    bool running;
    bool busy;              /* A context's `pump` had work outstanding at the last turn. */
    bool fallback;          /* On the last-resort adapter, from the start or since a recovery. */
    uint64_t frames;        /* Those that updated. */
    double time;            /* The sum of their steps. It stands still through a loss. */
    uint64_t webgpu_errors; /* Uncaptured ones. Each is printed on stderr, up to the twentieth. */
    size_t textures;        /* Live GPU textures behind unlost_texture handles. */
} unlost_engine_info;

/**
 * Returns the engine's present state. Starts no recovery.
 *
 * Ownership: borrows `engine`.
 * Threads: the engine's.
 * Errors: none.
 */
UNLOST_EXPORT unlost_engine_info unlost_engine_get_info(const unlost_engine *engine);

/* ---- The loop ---- */

/**
 * Start and stop the frames that unlost_engine_turn draws. A loss changes neither state.
 *
 * Ownership: borrows `engine`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_engine_start(unlost_engine *engine);
UNLOST_EXPORT void unlost_engine_stop(unlost_engine *engine);

/**
 * Asks an on-demand engine for one more frame.
 *
 * Ownership: borrows `engine`.
 * Threads: any, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_engine_request_frame(unlost_engine *engine);

/**
 * One turn of the loop: window events, timers, every context's `pump`, the recovery if one is under
 * way, and a frame if the engine is running and one is due. With no frame to draw it sleeps for a
 * few milliseconds.
 *
 * Ownership: borrows `engine`.
 * Threads: the engine's. Inside a callback it only returns the state.
 * Errors: none.
 */
UNLOST_EXPORT unlost_state unlost_engine_turn(unlost_engine *engine);

/**
 * Starts the engine, and turns until it is stopped, its last window is closed or its device ends.
 * While an on-demand engine with a window stays idle, the turns grow up to half a second apart.
 * Input, a timer or unlost_engine_request_frame ends the sleep.
 *
 * Ownership: borrows `engine`.
 * Threads: the engine's, outside its callbacks.
 * Errors: that of a failed recovery; UNLOST_ERROR_DEVICE_LOST after wgpuDeviceDestroy.
 */
UNLOST_EXPORT unlost_status unlost_engine_run(unlost_engine *engine, unlost_error *error);

/**
 * Updates and draws exactly one frame, running or not. It first waits for a lost device.
 *
 * Ownership: borrows `engine`.
 * Threads: the engine's, outside its callbacks.
 * Errors: as unlost_engine_run.
 */
UNLOST_EXPORT unlost_status unlost_engine_render(unlost_engine *engine, unlost_error *error);

/**
 * Turns, with no update and no step of the clock, until the device is there and no context is busy.
 * It draws whenever a frame has been requested, since a frame may start more work.
 *
 * Ownership: borrows `engine`.
 * Threads: the engine's, outside its callbacks.
 * Errors: as unlost_engine_run; UNLOST_PENDING once `timeout_ms` (0: 60,000) has passed.
 */
UNLOST_EXPORT unlost_status unlost_engine_settle(unlost_engine *engine, uint32_t timeout_ms,
                                                 unlost_error *error);

/**
 * Calls `fire` at the first turn after `delay_ms`, by the wall clock, also during a loss. It
 * returns the milliseconds until its next call, or 0 for none.
 *
 * Ownership: the engine keeps the timer until it returns 0, or the engine is destroyed.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OUT_OF_MEMORY.
 */
UNLOST_EXPORT unlost_status unlost_engine_add_timer(unlost_engine *engine, uint32_t delay_ms,
                                                    uint32_t (*fire)(void *userdata),
                                                    void *userdata, unlost_error *error);

/* ---- Surfaces ---- */

typedef enum unlost_input_type {
    UNLOST_INPUT_POINTER_DOWN = 1,
    UNLOST_INPUT_POINTER_UP,
    UNLOST_INPUT_POINTER_MOVE,
    UNLOST_INPUT_WHEEL,
    UNLOST_INPUT_KEY_DOWN,
    UNLOST_INPUT_KEY_UP
} unlost_input_type;

enum {
    UNLOST_BUTTON_LEFT = 1,
    UNLOST_BUTTON_MIDDLE = 2,
    UNLOST_BUTTON_RIGHT = 4
};

/* A key is the code point of its unshifted character, or one of these. */
enum {
    UNLOST_KEY_ESCAPE = 0x1b,
    UNLOST_KEY_RIGHT = 0x4000004f,
    UNLOST_KEY_LEFT,
    UNLOST_KEY_DOWN,
    UNLOST_KEY_UP
};

typedef struct unlost_input {
    unlost_input_type type;
    float x, y;       /* The pointer, in the surface's pixels from its top left. */
    float dx, dy;     /* A move in pixels, or a wheel's notches: `dy` > 0 is away from the user. */
    uint32_t buttons; /* Those held in a move; the one that went down or up. */
    uint32_t key;
    bool repeat;
} unlost_input;

typedef struct unlost_surface_desc {
    bool window;            /* false: offscreen. */
    const char *title;      /* Of the window. */
    uint32_t width, height; /* 1280 x 720. */
    WGPUColor clear;        /* Every frame starts with it. All zeros: opaque black. */
    /* Optional. Sees input before the contexts do, and returns true to keep it from them. */
    bool (*input)(const unlost_input *input, void *userdata);
    void *userdata;
} unlost_surface_desc;

/**
 * Opens a window, or makes an offscreen surface. Its pixels are never kept, but drawn again.
 *
 * Ownership: the engine's, unless the caller destroys it sooner.
 * Threads: the engine's.
 * Errors: UNLOST_ERROR_IO with no display, UNLOST_ERROR_UNSUPPORTED, UNLOST_ERROR_OVER_LIMIT past
 *   the device's largest texture, UNLOST_ERROR_OUT_OF_MEMORY; the result is then NULL.
 */
UNLOST_EXPORT unlost_surface *
unlost_surface_create(unlost_engine *engine, const unlost_surface_desc *desc, unlost_error *error);

/**
 * Destroys a surface. Its contexts are unregistered for good, but not freed. Accepts NULL.
 *
 * Ownership: frees `surface`.
 * Threads: the engine's, outside its callbacks.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_surface_destroy(unlost_surface *surface);

typedef struct unlost_surface_info {
    unlost_engine *engine;
    uint32_t width, height; /* In pixels. */
    /* RGBA8Unorm or BGRA8Unorm, for good: shaders write sRGB-encoded colour themselves. */
    WGPUTextureFormat format;
    bool window;
    bool closed; /* The user has closed the window, which is now hidden. */
    float scale; /* Pixels to a point of the desktop, for text and controls. 1 if offscreen. */
} unlost_surface_info;

/**
 * Describes a surface.
 *
 * Ownership: borrows `surface`.
 * Threads: the engine's.
 * Errors: none.
 */
UNLOST_EXPORT unlost_surface_info unlost_surface_get_info(const unlost_surface *surface);

/**
 * Resizes an offscreen surface now, or asks the window system to resize a window.
 *
 * Ownership: borrows `surface`.
 * Threads: the engine's, outside `draw`.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OVER_LIMIT.
 */
UNLOST_EXPORT unlost_status unlost_surface_resize(unlost_surface *surface, uint32_t width,
                                                  uint32_t height, unlost_error *error);

/**
 * Sets a window's title. It does nothing to an offscreen surface.
 *
 * Ownership: borrows its arguments.
 * Threads: the engine's.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_surface_set_title(unlost_surface *surface, const char *title);

/**
 * Delivers input as a window does: to the surface's `input`, then to its contexts from the top one
 * down, until one returns true. That also requests a frame, and is the result.
 *
 * Ownership: borrows its arguments.
 * Threads: the engine's.
 * Errors: none.
 */
UNLOST_EXPORT bool unlost_surface_send_input(unlost_surface *surface, const unlost_input *input);

/**
 * Read an offscreen surface's last frame, into memory or into a PNG file. They wait for the GPU
 * and for a lost device. A frame that a loss or a resize took is drawn again, with no update.
 *
 * Ownership: the caller frees `image` with unlost_image_free.
 * Threads: the engine's, outside its callbacks.
 * Errors: as unlost_engine_run; UNLOST_ERROR_UNSUPPORTED for a window; UNLOST_ERROR_IO,
 *   UNLOST_ERROR_OUT_OF_MEMORY.
 */
UNLOST_EXPORT unlost_status unlost_surface_read(unlost_surface *surface, unlost_image *image,
                                                unlost_error *error);
UNLOST_EXPORT unlost_status unlost_surface_write_png(unlost_surface *surface, const char *path,
                                                     unlost_error *error);

/* ---- Contexts ---- */

/* Rebuilders run, and errors list kinds, in this order. */
typedef enum unlost_kind {
    UNLOST_KIND_SPRITE = 1,
    UNLOST_KIND_TEXT,
    UNLOST_KIND_MAP,
    UNLOST_KIND_SCENE
} unlost_kind;

typedef struct unlost_frame {
    unlost_engine *engine;
    /* Shared by the whole frame, and submitted at its end: after every queue write made in it.
     * Begin and end passes of your own. */
    WGPUCommandEncoder encoder;
    /* The surface, cleared and holding the contexts beneath: load and store it. It is
     * single-sampled, and only a render attachment. NULL in `update`, and with no surface. */
    WGPUTextureView target;
    WGPUTextureFormat format;
    uint32_t width, height;
    uint64_t index; /* Of the last update, from 1. */
    double time;    /* The engine's clock in seconds, this step included. */
    double step;    /* 0 in a frame that is only drawn again. */
} unlost_frame;

/* Each function is optional. A frame calls every `update`, then every `draw`. */
typedef struct unlost_context_desc {
    unlost_kind kind;
    unlost_surface *surface; /* NULL: it draws to targets of its own, before any surface. */
    int order;               /* Higher is later, so on top. Ties go by creation. */
    bool unregistered;       /* Start without registering it. */
    /* Advances the state by `frame->step`, on the host or through `frame->encoder`. */
    void (*update)(const unlost_frame *frame, void *userdata);
    /* Shows the state. It may be called again with no update between, and then draws the same. */
    void (*draw)(const unlost_frame *frame, void *userdata);
    /* Before its first `update` or `draw`, and before the first at each new size of the surface. */
    void (*resize)(uint32_t width, uint32_t height, void *userdata);
    /* Returns true if it used the input. Also called while the device is away. */
    bool (*input)(const unlost_input *input, void *userdata);
    /* Background work, such as downloads. Called every turn, also when stopped or while the device
     * is away. Returns true while some is outstanding. */
    bool (*pump)(void *userdata);
    void *userdata;
} unlost_context_desc;

/**
 * Makes a context and registers it. Only registered contexts are called.
 *
 * Ownership: the engine's, unless the caller destroys it sooner.
 * Threads: the engine's, callbacks included.
 * Errors: those of unlost_context_register; UNLOST_ERROR_OUT_OF_MEMORY. The result is then NULL.
 */
UNLOST_EXPORT unlost_context *
unlost_context_create(unlost_engine *engine, const unlost_context_desc *desc, unlost_error *error);

/**
 * Unregisters and frees a context. Accepts NULL.
 *
 * Ownership: frees `context`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_context_destroy(unlost_context *context);

/**
 * Register and unregister a context. Doing either twice does nothing.
 *
 * An unregistered context does not stop a recovery. If its kind was not enabled at the loss, what
 * that kind would have kept is gone. No context of the kind can then be registered until those
 * resources are released: destroy the kind's renderers and their data, and make new ones.
 *
 * Ownership: borrows `context`.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_NOT_KEPT in that case; UNLOST_ERROR_INVALID_ARGUMENT with its surface gone.
 */
UNLOST_EXPORT unlost_status unlost_context_register(unlost_context *context, unlost_error *error);
UNLOST_EXPORT void unlost_context_unregister(unlost_context *context);

/* ---- Recovery by kind ---- */

/* Each function is optional. A handle that is enabled at a loss hears `on_lost` and then exactly
 * one of the other two, as a listener of unlost.h does. */
typedef struct unlost_recovery_callbacks {
    void (*on_lost)(unlost_engine *engine, unlost_loss_reason reason, const char *message,
                    void *userdata);
    /* After the first resumed frame, or after the rebuilders if the engine is stopped. */
    void (*on_recovered)(unlost_engine *engine, void *userdata);
    void (*on_recovery_failed)(unlost_engine *engine, unlost_status code, const char *message,
                               void *userdata);
    void *userdata;
} unlost_recovery_callbacks;

/* Never reused. Zero is no handle. */
typedef struct unlost_recovery_handle {
    uint64_t id;
} unlost_recovery_handle;

/**
 * Each covers all present and future contexts of its kind, until the kind's last handle is
 * disabled. Resources that exist already are saved by a checkpoint, which this waits for; during a
 * loss, the kind counts from the end of that loss. `callbacks` may be NULL.
 *
 * A loss fails with UNLOST_ERROR_VETOED, before anything is released or requested, if no kind is
 * enabled or a registered context's kind is not.
 *
 * Ownership: the engine keeps the handle until it is disabled.
 * Threads: the engine's, callbacks included.
 * Errors: with no memory the result is zero.
 */
UNLOST_EXPORT unlost_recovery_handle
unlost_enable_scene_recovery(unlost_engine *engine, const unlost_recovery_callbacks *callbacks);
UNLOST_EXPORT unlost_recovery_handle
unlost_enable_sprite_recovery(unlost_engine *engine, const unlost_recovery_callbacks *callbacks);
UNLOST_EXPORT unlost_recovery_handle
unlost_enable_text_recovery(unlost_engine *engine, const unlost_recovery_callbacks *callbacks);
UNLOST_EXPORT unlost_recovery_handle
unlost_enable_map_recovery(unlost_engine *engine, const unlost_recovery_callbacks *callbacks);

/**
 * Disables a handle. Doing so again, or with zero, does nothing.
 *
 * Ownership: borrows `engine`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_disable_recovery(unlost_engine *engine, unlost_recovery_handle handle);

/* ---- For those who write a renderer ---- */

/**
 * Make a resource of a kind. With no `retention`, it is kept exactly while the kind is enabled. A
 * transient one, such as a depth buffer that every frame clears, is never kept. A source-backed
 * one is always reloaded.
 *
 * Ownership: give the result back with the matching function below, never to wgpu*Release.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_OVER_LIMIT past the device's limits, UNLOST_ERROR_INVALID_ARGUMENT,
 *   UNLOST_ERROR_OUT_OF_MEMORY; the result is then NULL, and `retention->release` is not called.
 */
UNLOST_EXPORT WGPUBuffer unlost_kind_create_buffer(unlost_engine *engine, unlost_kind kind,
                                                   const WGPUBufferDescriptor *desc,
                                                   const unlost_retention_desc *retention,
                                                   unlost_error *error);
UNLOST_EXPORT WGPUTexture unlost_kind_create_texture(unlost_engine *engine, unlost_kind kind,
                                                     const WGPUTextureDescriptor *desc,
                                                     const unlost_retention_desc *retention,
                                                     unlost_error *error);

/**
 * Release a kind's resource. Commands and bind groups that use it stay valid. They accept NULL.
 *
 * Ownership: take over the reference.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_kind_release_buffer(unlost_engine *engine, WGPUBuffer buffer);
UNLOST_EXPORT void unlost_kind_release_texture(unlost_engine *engine, WGPUTexture texture);

/**
 * As unlost_add_rebuilder, but run in the order of the kinds, then of registration. One that is
 * added during a loss runs from the next. Remove it with unlost_disable_recovery.
 *
 * Ownership: the engine keeps the handle until it is disabled.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OUT_OF_MEMORY; the result is then zero.
 */
UNLOST_EXPORT unlost_recovery_handle unlost_kind_add_rebuilder(unlost_engine *engine,
                                                               unlost_kind kind,
                                                               const unlost_rebuilder_desc *desc,
                                                               unlost_error *error);

/**
 * Compiles WGSL. While the device is away it waits for it, except inside a callback, where bad
 * source is reported later as an uncaptured error.
 *
 * Ownership: the caller releases the result.
 * Threads: the engine's.
 * Errors: UNLOST_ERROR_BAD_DATA with the compiler's message; the result is then NULL.
 */
UNLOST_EXPORT WGPUShaderModule unlost_engine_create_shader(unlost_engine *engine, const char *label,
                                                           const char *wgsl, unlost_error *error);

/**
 * Fills in `error`, unless it is NULL, and returns `status`. The arguments may point into `error`.
 *
 * Ownership: borrows its arguments.
 * Threads: any.
 * Errors: none.
 */
__attribute__((format(printf, 3, 4))) UNLOST_EXPORT unlost_status unlost_fail(unlost_error *error,
                                                                              unlost_status status,
                                                                              const char *format,
                                                                              ...);

/* A C string, or NULL, as webgpu.h wants it. */
#define UNLOST_STRING(text) ((WGPUStringView){(text), WGPU_STRLEN})

#ifdef __cplusplus
}
#endif

#endif
