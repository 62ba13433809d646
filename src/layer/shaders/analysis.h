/* What each entry point of a WGSL module may store to, and whether it repeats exactly. The answers
 * are conservative: when in doubt, a binding is written and the order matters. Time and memory are
 * linear in the length of the text. The text need not be valid, and is not kept. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum ul_stage {
    UL_STAGE_VERTEX,
    UL_STAGE_FRAGMENT,
    UL_STAGE_COMPUTE,
} ul_stage;

/* Neither changes once it is made, so any thread may read them. */
typedef struct ul_analysis ul_analysis;
typedef struct ul_effects ul_effects;

/* NULL only if memory is short. */
ul_analysis *ul_analyse_wgsl(const char *code, size_t length);
void ul_analysis_free(ul_analysis *analysis);

/* The effects of an entry point, which last as long as `analysis`. A `length` of 0 means the only
 * entry point of the stage. Never NULL: an unknown entry point, or any of a module that could not
 * be analysed, writes everything, and is order-dependent if the text has atomics at all. With no
 * `analysis`, it writes everything and is order-dependent. */
const ul_effects *ul_analysis_entry(const ul_analysis *analysis, ul_stage stage, const char *name,
                                    size_t length);

/* Whether the entry point, or a function that it calls, may store to a storage buffer or texture.
 */
bool ul_effects_writes(const ul_effects *effects, uint32_t group, uint32_t binding);

bool ul_effects_write_anything(const ul_effects *effects);

/* Whether the outcome may depend on the order in which invocations reach an atomic. It does if:
 * - the result of an atomic that changes its variable is used;
 * - there is an exchange, an atomic on floats, or a store of anything but one literal integer;
 * - one variable is changed by two kinds of operation (add and subtract are one), or is both
 *   changed and loaded. For a workgroup variable, this counts only between two
 *   workgroupBarrier() statements at the top level of the entry point.
 * Data races on plain memory, and between separate draws, are not seen. */
bool ul_effects_order_dependent(const ul_effects *effects);
