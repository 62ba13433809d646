/* The analysis of WGSL. */
#include <stdio.h>
#include <stdlib.h>

#include "cases.h"
#include "fuzz.h"
#include "layer/shaders/analysis.h"
#include "layer/shaders/other_languages.h"
#include "support/test.h"

static ul_analysis *analyse(const char *code)
{
    ul_analysis *analysis = ul_analyse_wgsl(code, strlen(code));
    assert_non_null(analysis);
    return analysis;
}

static unsigned written_by(const ul_analysis *analysis, ul_stage stage, const char *name)
{
    const ul_effects *effects = ul_analysis_entry(analysis, stage, name, strlen(name));
    unsigned bits = 0;
    for (unsigned binding = 0; binding < 10; binding++)
        bits |= (unsigned)ul_effects_writes(effects, 0, binding) << binding;
    return bits;
}

TEST(each_case_gets_its_answer)
{
    for (size_t i = 0; i < shader_case_count; i++) {
        const shader_case *one = &shader_cases[i];
        unsigned expected = 0;
        for (const char *digit = one->written; *digit; digit++)
            expected |= 1U << (*digit - '0');
        char *text = shader_case_text(one);
        ul_analysis *analysis = analyse(text);
        free(text);
        const unsigned written = written_by(analysis, UL_STAGE_COMPUTE, "main");
        const bool ordered =
            ul_effects_order_dependent(ul_analysis_entry(analysis, UL_STAGE_COMPUTE, NULL, 0));
        ul_analysis_free(analysis);
        if (written != expected || ordered != one->order_dependent)
            fail_msg("writes %#x and is%s order-dependent: %s", written, ordered ? "" : " not",
                     one->body);
    }
}

TEST(entry_points_are_told_apart_by_stage_and_name)
{
    ul_analysis *analysis =
        analyse("@group(0) @binding(0) var<storage, read_write> a: u32;"
                "@group(0) @binding(1) var<storage, read_write> b: u32;"
                "@vertex fn corner() -> @builtin(position) vec4f { return vec4f(); }"
                "@fragment fn shade(@location(0) compute: f32) { b = 1u; }"
                "@compute @workgroup_size(1) fn one() { a = 1u; }"
                "@workgroup_size(1) @compute fn one_more() { b = a; }");
    assert_int_equal(written_by(analysis, UL_STAGE_VERTEX, ""), 0);
    assert_int_equal(written_by(analysis, UL_STAGE_FRAGMENT, ""), 2);
    assert_int_equal(written_by(analysis, UL_STAGE_COMPUTE, "one"), 1);
    assert_int_equal(written_by(analysis, UL_STAGE_COMPUTE, "one_more"), 2);
    assert_int_equal(written_by(analysis, UL_STAGE_COMPUTE, ""), 0x3ff);
    assert_int_equal(written_by(analysis, UL_STAGE_COMPUTE, "shade"), 0x3ff);
    assert_false(ul_effects_order_dependent(ul_analysis_entry(analysis, UL_STAGE_COMPUTE, "x", 1)));
    ul_analysis_free(analysis);

    assert_int_equal(written_by(NULL, UL_STAGE_COMPUTE, ""), 0x3ff);
    assert_true(ul_effects_order_dependent(ul_analysis_entry(NULL, UL_STAGE_COMPUTE, NULL, 0)));
}

TEST(random_modules_write_what_their_generator_says)
{
    static char text[1 << 18];
    unsigned partly_written = 0;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        const unsigned expected = generate_module(seed, text, sizeof text);
        ul_analysis *analysis = analyse(text);
        const unsigned written = written_by(analysis, UL_STAGE_COMPUTE, "main");
        ul_analysis_free(analysis);
        if (written != expected)
            fail_msg("seed %u writes %#x, not %#x:\n%s", (unsigned)seed, written, expected, text);
        partly_written += expected != 0 && expected != 0x3f;
    }
    assert_true(partly_written > 1000);
}

/* Each mutant has a few stretches of a case replaced by others. */
TEST(mutated_shaders_get_consistent_answers)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < shader_case_count; i++) {
        char *text = shader_case_text(&shader_cases[i]);
        const size_t length = strlen(text);
        for (int round = 0; round < 200; round++) {
            uint8_t mutant[2048];
            assert_true(length < sizeof mutant);
            memcpy(mutant, text, length + 1);
            for (uint32_t left = 1 + roll(&seed, 3); left > 0; left--) {
                const size_t size = 1 + roll(&seed, 8);
                const size_t to = roll(&seed, length - size);
                memcpy(mutant + to, text + roll(&seed, length - size), size);
            }
            const size_t kept = round % 8 ? length : roll(&seed, length);
            assert_int_equal(LLVMFuzzerTestOneInput(mutant, kept), 0);
        }
        free(text);
    }
}

/* Recursion would overflow the stack here, and a walk of the chain for each entry point would take
 * 2,500 million steps. */
TEST(deep_and_wide_modules_are_answered_safely)
{
    enum {
        COUNT = 50000
    };
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    assert_non_null(out);
    fputs("@group(0) @binding(1) var<storage, read_write> a: u32;"
          "alias P = ptr<storage, u32, read_write>;",
          out);
    for (int i = 0; i < COUNT; i++)
        fprintf(out, "@compute fn e%d() { f0(&a); } fn f%d(p: P) { f%d(p); }", i, i, i + 1);
    fprintf(out, "fn f%d(p: P) {", COUNT);
    for (int i = 0; i < 2 * COUNT; i++)
        fputs(i < COUNT ? "(" : i == COUNT ? "*p)" : ")", out);
    fputs("= 1u; }", out);
    assert_int_equal(fclose(out), 0);

    ul_analysis *analysis = analyse(text);
    free(text);
    assert_int_equal(written_by(analysis, UL_STAGE_COMPUTE, "e0"), 2);
    assert_int_equal(written_by(analysis, UL_STAGE_COMPUTE, "e49999"), 0x3ff);
    ul_analysis_free(analysis);
}

#define OPERATION(code, words) ((uint32_t)(words) << 16 | (code))

static void spirv_and_glsl_race_only_if_they_have_atomics(void **state)
{
    (void)state;
    enum {
        STORE = 62,
        ATOMIC_ADD = 234
    };
    /* The store's operands look like an atomic. */
    uint32_t words[] = {0x07230203,
                        0x10000,
                        0,
                        9,
                        0,
                        OPERATION(STORE, 3),
                        OPERATION(ATOMIC_ADD, 1),
                        1,
                        OPERATION(ATOMIC_ADD, 2),
                        1};
    assert_false(ul_spirv_has_atomics(words, 8));
    assert_true(ul_spirv_has_atomics(words, 10));
    assert_true(ul_spirv_has_atomics(words, 4));
    words[5] = OPERATION(STORE, 0);
    assert_true(ul_spirv_has_atomics(words, 8));

    const char glsl[] = "void main() { sum += 1u; imageAtomicAdd(image, at, 1u); }";
    assert_true(ul_glsl_has_atomics(glsl, sizeof glsl - 1));
    assert_false(ul_glsl_has_atomics(glsl, (size_t)(strstr(glsl, "imageAtomic") - glsl)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_case_gets_its_answer),
        cmocka_unit_test(entry_points_are_told_apart_by_stage_and_name),
        cmocka_unit_test(random_modules_write_what_their_generator_says),
        cmocka_unit_test(mutated_shaders_get_consistent_answers),
        cmocka_unit_test(spirv_and_glsl_race_only_if_they_have_atomics),
        cmocka_unit_test(deep_and_wide_modules_are_answered_safely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
