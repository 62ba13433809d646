#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/memory_limit.h"
#include "common/settings.h"
#include "common/units.h"
#include "common/vulkan_layers.h"
#include "support/test.h"
#include "vulkan/guard.h"
#include "vulkan/injector.h"

typedef bool parser(const char *text, uint64_t *value);

static int clear_environment(void **state)
{
    (void)state;
    return clearenv();
}

TEST(numbers_take_units)
{
    static const struct {
        parser *parse;
        const char *text;
        uint64_t value;
    } cases[] = {
        {ul_parse_duration, "0", 0},
        {ul_parse_duration, "250", 250},
        {ul_parse_duration, "250ms", 250},
        {ul_parse_duration, "1.005s", 1005},
        {ul_parse_duration, "2min", 120000},
        {ul_parse_duration, "0.5 h", 1800000},
        {ul_parse_size, "4096", 4096},
        {ul_parse_size, "64k", 65536},
        {ul_parse_size, "1.5GiB", 3ULL << 29},
        {ul_parse_size, "200MB", 200000000},
        {ul_parse_size, "1000000TB", 1000000000000000000},
        {ul_parse_count, "007", 7},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        uint64_t value = 1;
        assert_true(cases[i].parse(cases[i].text, &value));
        assert_uint_equal(value, cases[i].value);
    }
}

TEST(malformed_and_huge_numbers_are_refused)
{
    static parser *const parsers[] = {ul_parse_count, ul_parse_duration, ul_parse_size};
    static const char *const texts[] = {
        "",    "-1",   "+1", "1e3", "nan",     "0x10",      "1.5",
        "1.s", "1,5s", "s",  "1x",  "100001h", "1000001TB", "18446744073709551617",
    };
    for (size_t i = 0; i < TEST_COUNT(parsers); i++) {
        for (size_t j = 0; j < TEST_COUNT(texts); j++) {
            uint64_t value;
            if (parsers[i](texts[j], &value))
                fail_msg("parser %zu took '%s'", i, texts[j]);
        }
    }
}

TEST(defaults_are_the_documented_ones)
{
    ul_settings settings;
    assert_true(ul_settings_read(&settings, NULL, 0));
    assert_null(settings.backend);
    assert_false(settings.quiet || settings.stats || settings.accept_divergence);
    assert_true(settings.fallback);
    assert_uint_equal(settings.retry_delay_ms, 500);
    assert_uint_equal(settings.deadline_ms, 10000);
    assert_uint_equal(settings.losses_in_a_row, 3);
    assert_uint_equal(settings.losses_per_minute, 5);
    assert_uint_equal(settings.checkpoint_ms, 500);
    assert_uint_equal(settings.journal_bytes, 256 << 20);
    assert_string_equal(settings.spill_dir, "");

    const uint64_t quarter = ul_memory_limit() / 4;
    assert_uint_in_range(settings.memory_bytes, quarter - 100, quarter);
}

TEST(variables_override_defaults_unless_empty)
{
    setenv("UNLOST_DEADLINE", "2s", 1);
    setenv("UNLOST_FALLBACK", "0", 1);
    setenv("UNLOST_RETRY_DELAY", "", 1);
    setenv("UNLOST_SPILL_DIR", "/scratch", 1);
    ul_settings settings;
    assert_true(ul_settings_read(&settings, NULL, 0));
    assert_uint_equal(settings.deadline_ms, 2000);
    assert_false(settings.fallback);
    assert_uint_equal(settings.retry_delay_ms, 500);
    assert_string_equal(settings.spill_dir, "/scratch");
}

TEST(a_bad_value_is_refused_with_its_name)
{
    for (size_t i = 0; i < UL_SETTING_TOTAL; i++) {
        const ul_setting *setting = &ul_setting_table[i];
        if (setting->kind == UL_SETTING_PATH)
            continue;
        setenv(setting->variable, "soon", 1);
        ul_settings settings;
        char error[200];
        assert_false(ul_settings_read(&settings, error, sizeof error));
        assert_contains(error, setting->variable);
        assert_contains(error, "'soon'");
        unsetenv(setting->variable);
    }
}

TEST(our_vulkan_layers_go_around_the_users_own)
{
    setenv("VK_INSTANCE_LAYERS", UL_INJECTOR_LAYER ":mine:" UL_GUARD_LAYER ":yours", 1);
    setenv("VK_ADD_LAYER_PATH", "/mine", 1);
    assert_true(ul_enable_injector(TEST_PRIVATE_DIR));
    assert_true(ul_enable_guard(TEST_PRIVATE_DIR));

    const char *layers = getenv("VK_INSTANCE_LAYERS");
    assert_string_equal(layers, UL_GUARD_LAYER ":mine:yours:" UL_INJECTOR_LAYER);
    assert_string_equal(getenv("VK_ADD_LAYER_PATH"),
                        TEST_PRIVATE_DIR "/guard/vulkan/explicit_layer.d:/mine:" TEST_PRIVATE_DIR
                                         "/injector/vulkan/explicit_layer.d");
    assert_null(getenv("VK_LAYER_PATH"));

    assert_true(ul_enable_guard(TEST_PRIVATE_DIR) && ul_enable_injector(TEST_PRIVATE_DIR));
    assert_ptr_equal(getenv("VK_INSTANCE_LAYERS"), layers);
}

TEST(a_missing_vulkan_layer_changes_nothing)
{
    assert_false(ul_enable_guard(TEST_PRIVATE_DIR "/absent"));
    assert_int_equal(errno, ENOENT);
    assert_null(getenv("VK_INSTANCE_LAYERS"));
    assert_null(getenv("VK_ADD_LAYER_PATH"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_take_units),
        cmocka_unit_test(malformed_and_huge_numbers_are_refused),
        cmocka_unit_test_setup(defaults_are_the_documented_ones, clear_environment),
        cmocka_unit_test_setup(variables_override_defaults_unless_empty, clear_environment),
        cmocka_unit_test_setup(a_bad_value_is_refused_with_its_name, clear_environment),
        cmocka_unit_test_setup(our_vulkan_layers_go_around_the_users_own, clear_environment),
        cmocka_unit_test_setup(a_missing_vulkan_layer_changes_nothing, clear_environment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
