#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

#include "layer/shaders/analysis.h"
#include "layer/shaders/other_languages.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* An exact copy that is freed early lets the sanitizers see a read past it, or after it. */
    char *code = malloc(size ? size : 1);
    if (!code)
        abort();
    memcpy(code, data, size);
    if (ul_glsl_has_atomics(code, size) && size < strlen("tomic"))
        abort();
    ul_spirv_has_atomics((const uint32_t *)(void *)code, size / sizeof(uint32_t));
    ul_analysis *analysis = ul_analyse_wgsl(code, size);
    free(code);
    if (!analysis)
        abort();

    for (ul_stage stage = UL_STAGE_VERTEX; stage <= UL_STAGE_COMPUTE; stage++) {
        const ul_effects *unknown = ul_analysis_entry(analysis, stage, "no name", 7);
        const ul_effects *only = ul_analysis_entry(analysis, stage, NULL, 0);
        const ul_effects *named = ul_analysis_entry(analysis, stage, "main", 4);
        if (!ul_effects_writes(unknown, 3, 77) ||
            (ul_effects_order_dependent(only) && !ul_effects_order_dependent(unknown)) ||
            (only != unknown && named != unknown &&
             ul_effects_writes(only, 0, 0) != ul_effects_writes(named, 0, 0)))
            abort();
    }
    ul_analysis_free(analysis);
    return 0;
}
