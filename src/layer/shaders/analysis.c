/* Sums up, for each entry point, the uses of all the functions that it reaches. */
#include "layer/shaders/analysis.h"

#include <stdlib.h>
#include <string.h>

#include "layer/shaders/module.h"

/* Entry points may share their callees, so the walks have a budget that keeps them linear. Those
 * that it does not reach are left unknown. */
enum {
    BASE_STEPS = 1 << 20,
    STEPS_PER_TOKEN = 32,
};

struct ul_effects {
    bool writes_everything, order_dependent;
    uint32_t written_count;
    uint64_t *written; /* Sorted keys. */
};

typedef struct entry {
    ul_stage stage;
    char *name;
    size_t length;
    ul_effects effects;
} entry;

struct ul_analysis {
    ul_effects unknown;
    uint32_t entry_count;
    entry entries[];
};

/* A phase is a part of an entry point between two barriers. Phases are numbered across all entry
 * points, so nothing has to be cleared between two walks. */
typedef struct tally {
    uint32_t phase; /* In which the variable was last used. */
    uint32_t access;
    bool is_written;
} tally;

typedef struct walk {
    const ul_wgsl_module *module;
    bool has_atomics;
    int64_t steps_left;
    uint32_t first_phase, phase;
    tally *tallies;       /* For each place. */
    uint32_t *visited_in; /* For each function, the phase. */
    uint32_t *stack;      /* Functions that wait for their visit. */
    uint32_t stack_count;
    ul_effects effects; /* Its `written` has room for every place. */
} walk;

static uint64_t key_of(uint32_t group, uint32_t binding)
{
    return (uint64_t)group << 32 | binding;
}

static int compare_keys(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static bool mentions_atomics(const char *code, size_t length)
{
    return length > 0 && (memmem(code, length, "atomic", 6) || memmem(code, length, "Atomic", 6));
}

static bool order_shows(uint32_t access, bool has_atomics)
{
    const uint32_t changes = access & UL_ACCESS_COMMUTING;
    if ((access & UL_ACCESS_ORDERED) || (has_atomics && (access & UL_ACCESS_UNKNOWN)))
        return true;
    return (changes & (changes - 1)) ||
           (changes && (access & (UL_ACCESS_LOAD | UL_ACCESS_STORE_TEXEL)));
}

static void touch(walk *on, uint32_t target, uint32_t access)
{
    const ul_wgsl_place *place = &on->module->places[target];
    tally *so_far = &on->tallies[target];
    if (place->is_parameter)
        return;
    if (so_far->phase < (place->is_workgroup ? on->phase : on->first_phase))
        *so_far = (tally){0};
    so_far->phase = on->phase;
    so_far->access |= access;
    on->effects.order_dependent |= order_shows(so_far->access, on->has_atomics);

    if (!place->is_bound || so_far->is_written || !(access & ~UL_ACCESS_LOAD))
        return;
    so_far->is_written = true;
    on->effects.writes_everything |= place->group == UL_WGSL_NONE || place->binding == UL_WGSL_NONE;
    if (!on->effects.writes_everything && !place->is_workgroup)
        on->effects.written[on->effects.written_count++] = key_of(place->group, place->binding);
}

static void apply(walk *on, const ul_wgsl_use *use)
{
    on->steps_left--;
    if (use->kind == UL_USE_ACCESS) {
        touch(on, use->target, use->detail);
    } else if (use->kind == UL_USE_ARGUMENT) {
        touch(on, use->target, on->module->places[use->detail].access);
    } else if (use->kind == UL_USE_RESULT) {
        on->effects.order_dependent = true;
    } else if (use->kind == UL_USE_CALL && on->visited_in[use->target] != on->phase) {
        on->visited_in[use->target] = on->phase;
        on->stack[on->stack_count++] = use->target;
    }
}

/* Leaves the result in `on->effects`. False if the budget ran out. */
static bool walk_entry(walk *on, const ul_wgsl_function *function)
{
    const ul_wgsl_use *uses = on->module->uses;
    on->effects = (ul_effects){.written = on->effects.written};
    on->first_phase = ++on->phase;
    for (uint32_t i = function->first_use; i < function->end_use && on->steps_left > 0; i++) {
        on->phase += uses[i].kind == UL_USE_BARRIER;
        apply(on, &uses[i]);
        while (on->stack_count > 0) {
            const ul_wgsl_function *callee = &on->module->functions[on->stack[--on->stack_count]];
            for (uint32_t j = callee->first_use; j < callee->end_use; j++)
                apply(on, &uses[j]);
        }
    }
    return on->steps_left > 0;
}

static void *copy_of(const void *bytes, size_t size)
{
    void *copy = malloc(size + 1);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

static bool add_entry(ul_analysis *analysis, walk *on, const ul_wgsl_function *function)
{
    const ul_tokens *tokens = &on->module->tokens;
    const ul_wgsl_name name = tokens->names[tokens->at[function->name].value];
    entry *added = &analysis->entries[analysis->entry_count++];
    *added =
        (entry){function->stage, copy_of(name.text, name.length), name.length, analysis->unknown};
    if (!walk_entry(on, function))
        return added->name != NULL;

    const ul_effects *found = &on->effects;
    qsort(found->written, found->written_count, sizeof *found->written, compare_keys);
    added->effects = *found;
    added->effects.written = copy_of(found->written, found->written_count * sizeof *found->written);
    return added->name && added->effects.written;
}

static bool add_entries(ul_analysis *analysis, const ul_wgsl_module *module)
{
    walk on = {
        .module = module,
        .has_atomics = analysis->unknown.order_dependent,
        .steps_left = BASE_STEPS + ((int64_t)module->tokens.end * STEPS_PER_TOKEN),
        .tallies = calloc(module->place_count + 1, sizeof *on.tallies),
        .visited_in = calloc(module->function_count + 1, sizeof *on.visited_in),
        .stack = calloc(module->function_count + 1, sizeof *on.stack),
        .effects.written = calloc(module->place_count + 1, sizeof *on.effects.written),
    };
    bool added = on.tallies && on.visited_in && on.stack && on.effects.written;
    for (uint32_t i = 0; added && i < module->function_count; i++)
        added = !module->functions[i].is_entry || add_entry(analysis, &on, &module->functions[i]);
    free(on.tallies);
    free(on.visited_in);
    free(on.stack);
    free(on.effects.written);
    return added;
}

ul_analysis *ul_analyse_wgsl(const char *code, size_t length)
{
    ul_wgsl_module module;
    ul_wgsl_status status = ul_wgsl_read_declarations(&module, code, length);
    if (status == UL_WGSL_OK)
        status = ul_wgsl_read_bodies(&module);
    size_t entries = 0;
    for (uint32_t i = 0; status == UL_WGSL_OK && i < module.function_count; i++)
        entries += module.functions[i].is_entry;

    ul_analysis *analysis = NULL;
    if (status != UL_WGSL_OUT_OF_MEMORY)
        analysis = calloc(1, sizeof *analysis + (entries * sizeof *analysis->entries));
    if (analysis) {
        analysis->unknown.writes_everything = true;
        analysis->unknown.order_dependent = mentions_atomics(code, length);
        if (entries > 0 && !add_entries(analysis, &module)) {
            ul_analysis_free(analysis);
            analysis = NULL;
        }
    }
    ul_wgsl_module_free(&module);
    return analysis;
}

void ul_analysis_free(ul_analysis *analysis)
{
    for (uint32_t i = 0; analysis && i < analysis->entry_count; i++) {
        free(analysis->entries[i].name);
        free(analysis->entries[i].effects.written);
    }
    free(analysis);
}

const ul_effects *ul_analysis_entry(const ul_analysis *analysis, ul_stage stage, const char *name,
                                    size_t length)
{
    static const ul_effects anything = {.writes_everything = true, .order_dependent = true};
    if (!analysis)
        return &anything;
    const ul_effects *found = NULL;
    for (uint32_t i = 0; i < analysis->entry_count; i++) {
        const entry *one = &analysis->entries[i];
        if (one->stage != stage ||
            (length > 0 && (length != one->length || memcmp(name, one->name, length) != 0)))
            continue;
        if (found)
            return &analysis->unknown;
        found = &one->effects;
    }
    return found ? found : &analysis->unknown;
}

bool ul_effects_writes(const ul_effects *effects, uint32_t group, uint32_t binding)
{
    const uint64_t key = key_of(group, binding);
    return effects->writes_everything ||
           bsearch(&key, effects->written, effects->written_count, sizeof key, compare_keys);
}

bool ul_effects_write_anything(const ul_effects *effects)
{
    return effects->writes_everything || effects->written_count > 0;
}

bool ul_effects_order_dependent(const ul_effects *effects)
{
    return effects->order_dependent;
}
