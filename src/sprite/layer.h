/* A layer: a batch of sprites with its uniforms and the render bundle that draws it. */
#pragma once

#include <sys/queue.h>

#include "sprite/batch.h"
#include "sprite/shader.h"

/* A renderer's layers, and what they share. */
typedef struct ul_stack {
    unlost_engine *engine;
    unlost_texture *target; /* NULL on a surface. */
    WGPUTextureFormat format;
    unlost_sprite_shader *plain_shader;
    TAILQ_HEAD(ul_layers, unlost_sprite_layer) layers; /* Bottom first. */
    uint64_t layers_made;
} ul_stack;

/* An sRGB format, which holds encoded colour but is read and written as linear. */
bool ul_is_linear(WGPUTextureFormat format);

unlost_sprite_layer *ul_stack_add(ul_stack *stack, const unlost_sprite_layer_desc *desc,
                                  unlost_error *error);
void ul_stack_draw(ul_stack *stack, WGPURenderPassEncoder pass, uint32_t width, uint32_t height,
                   double time);
void ul_stack_clear(ul_stack *stack);
