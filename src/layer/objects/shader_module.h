#pragma once

#include "layer/device/object.h"
#include "layer/shaders/analysis.h"

typedef struct ul_shader {
    ul_object base;
    bool trusted;
    uint64_t runtime_checks;
    ul_analysis *analysis; /* NULL unless it is WGSL. */
    bool free_of_atomics;  /* Known to be, although there is no analysis. */
} ul_shader;

UL_DECLARE_CAST(shader, ShaderModule)

extern const ul_class ul_shader_class, ul_spirv_shader_class;

/* Analyses the code. Needs no lock. */
void ul_shader_init(ul_shader *shader);
