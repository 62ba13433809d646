/* The smallest renderer: a context of any kind that draws a texture, times a tint that lives only
 * in a buffer of that kind. So its picture is right only if both were kept. */
#pragma once

#include "engine/support/stage.h"

typedef struct painter {
    unlost_engine *engine;
    unlost_context *context;
    unlost_texture *texture;
    WGPUBuffer tint;
    WGPURenderPipeline pipeline;
    WGPUBindGroup group;
    WGPUTextureView target; /* If set, drawn into instead of the surface. */
    unsigned updates, draws, pumps;
} painter;

/* Takes a reference to `texture`; NULL is a pattern of its own. `self` must not move. */
void painter_open(painter *self, unlost_surface *surface, unlost_kind kind,
                  unlost_texture *texture);
void painter_close(painter *self);

/* Opaque pixels that depend on `seed` alone. The caller frees them. */
unlost_image pattern_image(uint32_t width, uint32_t height, uint32_t seed);
unlost_texture *pattern_texture(unlost_engine *engine, uint32_t side, uint32_t seed,
                                const unlost_texture_desc *desc);

/* Counts what a recovery handle hears. */
typedef struct witness {
    unsigned lost, recovered, failed;
    unlost_loss_reason reason;
    unlost_error failure;
    uint64_t objects_at_failure; /* The backend's. */
    void (*on_lost)(struct witness *self, unlost_engine *engine);
    void (*on_recovered)(struct witness *self, unlost_engine *engine);
    void *userdata;
} witness;

unlost_recovery_handle witness_enable(witness *self, unlost_engine *engine, unlost_kind kind);

/* Turns until `condition` holds, or fails after far longer than any test needs. */
#define TURN_UNTIL(engine, condition)                                                              \
    for (unsigned turns = 0; !(condition); turns++) {                                              \
        if (turns == 200000)                                                                       \
            fail_msg("never came true: %s", #condition);                                           \
        unlost_engine_turn(engine);                                                                \
    }
