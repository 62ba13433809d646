/* Characters that come from installed fonts. Ubuntu has neither Hebrew nor Arabic, and DejaVu Sans
 * has both; which font fontconfig prefers for them depends on the machine. */
#include "page.h"

#define DESC(...) ((unlost_text_desc){__VA_ARGS__})
#define ALEF "\u05d0"
#define SALAM "\u0633\u0644\u0627\u0645"

static test_page page;

static uint32_t missing(const char *string, bool installed)
{
    return page_measure(
               &page, DESC(.string = string, .font = page.ubuntu, .no_installed_fonts = !installed))
        .missing;
}

TEST(what_a_font_lacks_comes_from_an_installed_one_unless_that_is_forbidden)
{
    const char *const strings[] = {ALEF, SALAM, "\u2603", "x\u0329", "\u05d0\u05b8"};
    for (size_t i = 0; i < TEST_COUNT(strings); i++) {
        assert_int_not_equal(missing(strings[i], false), 0);
        assert_int_equal(missing(strings[i], true), 0);
    }
    const unlost_text_style style = {.x = 4};
    unlost_image boxes = page_picture(
        &page, DESC(.string = SALAM, .font = page.ubuntu, .no_installed_fonts = true), style);
    unlost_image letters = page_picture(&page, DESC(.string = SALAM, .font = page.ubuntu), style);
    test_assert_not_blank(&letters);
    assert_memory_not_equal(boxes.pixels, letters.pixels, (size_t)4 * boxes.width * boxes.height);
    unlost_image_free(&boxes);
    unlost_image_free(&letters);
}

TEST(what_no_font_can_mean_is_still_counted)
{
    assert_int_equal(missing("a\U0003fffd", true), 1); /* Unassigned. */
    assert_int_equal(missing("\uf6c5", true), 1);      /* Private, though DejaVu Sans has it. */
}

TEST(the_text_s_own_fonts_come_first_and_draw_what_they_can_compose)
{
    const char *const strings[] = {"e\u0301 a\u200db\u2003c", "a" ALEF};
    for (size_t i = 0; i < TEST_COUNT(strings); i++) {
        unlost_text_desc desc = {.string = strings[i], .font = page.ubuntu, .size = 30};
        desc.fallbacks[0] = i ? page.sans : NULL;
        unlost_text_desc alone = desc;
        alone.no_installed_fonts = true;
        page_assert_same_look(&page, desc, alone);
    }
}

TEST(an_installed_font_is_read_once_and_its_glyphs_survive_a_loss)
{
    unlost_enable_text_recovery(page.stage.engine, NULL);
    unlost_text *text = page_text(&page, DESC(.string = ALEF SALAM, .font = page.ubuntu));
    const size_t glyphs = unlost_glyph_atlas_get_info(page.atlas).glyphs;
    assert_int_equal(unlost_text_set_string(text, SALAM ALEF, NULL), UNLOST_OK);
    assert_int_equal(unlost_glyph_atlas_get_info(page.atlas).glyphs, glyphs);
    page_show(&page, text, (unlost_text_style){0});
    assert_int_equal(unlost_engine_render(page.stage.engine, NULL), UNLOST_OK);
    test_stage_assert_survives(&page.stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_font_lacks_comes_from_an_installed_one_unless_that_is_forbidden),
        cmocka_unit_test(what_no_font_can_mean_is_still_counted),
        cmocka_unit_test(the_text_s_own_fonts_come_first_and_draw_what_they_can_compose),
        cmocka_unit_test(an_installed_font_is_read_once_and_its_glyphs_survive_a_loss),
    };
    return PAGE_RUN_TESTS(tests, &page, 160, 48);
}
