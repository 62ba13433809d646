/* What texts and their layers look like. */
#include <hb.h>
#include <math.h>

#include "page.h"

#define DESC(...) ((unlost_text_desc){__VA_ARGS__})
#define STYLE(...) ((unlost_text_style){__VA_ARGS__})
#define ALEF "\u05d0"
#define BET "\u05d1"
#define FORCE_LEFT_TO_RIGHT "\xe2\x80\xad" /* NOLINT(misc-misleading-bidirectional) */

static test_page page;

static void add_line(TEST_UNUSED hb_draw_funcs_t *funcs, void *area, hb_draw_state_t *pen, float x,
                     float y, TEST_UNUSED void *userdata)
{
    *(double *)area += ((double)pen->current_x * y - (double)x * pen->current_y) / 2;
}

/* A parabola's segment has two thirds of its triangle's area. */
static void add_curve(hb_draw_funcs_t *funcs, void *area, hb_draw_state_t *pen, float control_x,
                      float control_y, float x, float y, void *userdata)
{
    add_line(funcs, area, pen, x, y, userdata);
    *(double *)area += ((double)(control_x - pen->current_x) * (y - pen->current_y) -
                        (double)(x - pen->current_x) * (control_y - pen->current_y)) /
                       3;
}

/* In square ems, from the outline alone. */
static double outline_area(const unlost_font *of, char character)
{
    hb_blob_t *blob = hb_blob_create_from_file(unlost_font_path(of));
    hb_face_t *face = hb_face_create(blob, 0);
    hb_font_t *font = hb_font_create(face);
    hb_draw_funcs_t *funcs = hb_draw_funcs_create();
    hb_draw_funcs_set_line_to_func(funcs, add_line, NULL, NULL);
    hb_draw_funcs_set_quadratic_to_func(funcs, add_curve, NULL, NULL);
    hb_codepoint_t glyph;
    assert_true(hb_font_get_nominal_glyph(font, (hb_codepoint_t)character, &glyph));
    double area = 0;
    hb_font_draw_glyph(font, glyph, funcs, &area);
    area = fabs(area) / pow(hb_face_get_upem(face), 2);
    hb_draw_funcs_destroy(funcs);
    hb_font_destroy(font);
    hb_face_destroy(face);
    hb_blob_destroy(blob);
    return area;
}

TEST(ink_has_the_area_of_the_outlines_at_every_size_and_angle)
{
    unlost_font *fonts[] = {page.sans, page.ubuntu};
    const float scales[] = {0.7f, 2, 5};
    for (size_t i = 0; i < TEST_COUNT(fonts); i++) {
        const double ems = outline_area(fonts[i], 'g') + outline_area(fonts[i], '&');
        for (size_t j = 0; j < TEST_COUNT(scales); j++) {
            const test_ink ink =
                page_ink(&page, DESC(.string = "g &", .font = fonts[i]),
                         STYLE(.x = 80, .y = 64, .anchor_x = 0.5f, .anchor_y = 0.5f,
                               .scale = scales[j], .rotation = 0.2f * (float)j));
            assert_double_equal(ink.area / (ems * pow(16 * scales[j], 2)), 1, 0.04);
        }
    }
}

TEST(an_edge_is_one_pixel_wide_at_a_thousand_times_the_size)
{
    const unlost_text_desc circle = {.string = "O", .size = 100};
    const test_ink ink = page_ink(&page, circle, STYLE(0));
    /* Close in on the left edge, which is then known to within a few pixels. */
    float x = (float)ink.left, y = (float)(ink.top + ink.bottom) / 2;
    for (int zoom = 32; zoom <= 1024; zoom *= 32) {
        const float scale = (float)zoom;
        unlost_image image = page_picture(
            &page, circle, STYLE(.x = 80 - x * scale, .y = -y * scale, .scale = scale));
        const test_ink row = ink_of(&image, 0, 1);
        assert_uint_in_range(row.left, 1, image.width - 3);
        assert_int_equal(test_pixel(&image, row.left - 2, 0), 0x000000ff);
        assert_int_equal(test_pixel(&image, row.left + 1, 0), 0xffffffff);
        x += ((float)row.left - 80) / scale;
        unlost_image_free(&image);
    }
}

TEST(text_is_kerned_ligated_and_joined)
{
    assert_true(page_measure(&page, DESC(.string = "AV")).width <
                page_measure(&page, DESC(.string = "A")).width +
                    page_measure(&page, DESC(.string = "V")).width - 0.5f);
    assert_int_equal(page_measure(&page, DESC(.string = "fi")).glyphs, 1);
    page_assert_same_look(&page, DESC(.string = "e\u0301"), DESC(.string = "\u00e9"));
    /* Beh twice takes its initial and final forms. */
    page_assert_same_look(&page, DESC(.string = "\u0628\u0628"), DESC(.string = "\ufe91\ufe90"));
}

TEST(directions_mix_within_a_line)
{
    page_assert_same_look(&page, DESC(.string = "a " ALEF BET " 12 b"),
                          DESC(.string = FORCE_LEFT_TO_RIGHT "a 12 " BET ALEF " b"));
    page_assert_same_look(&page, DESC(.string = ALEF " ab (" BET ")"),
                          DESC(.string = FORCE_LEFT_TO_RIGHT "(" BET ") ab " ALEF));
}

TEST(a_fallback_font_fills_in_and_what_none_has_is_counted)
{
    unlost_text_desc desc = {
        .string = "a" ALEF BET "\u4e2d", .font = page.ubuntu, .no_installed_fonts = true};
    assert_int_equal(page_measure(&page, desc).missing, 3);
    desc.fallbacks[0] = page.sans;
    assert_int_equal(page_measure(&page, desc).missing, 1);
    const test_ink own = page_ink(&page, DESC(.string = ALEF, .size = 60), STYLE(0));
    const test_ink borrowed = page_ink(
        &page, DESC(.string = ALEF, .size = 60, .font = page.ubuntu, .fallbacks = {page.sans}),
        STYLE(0));
    assert_double_equal(borrowed.area / own.area, 1, 0.02);
}

TEST(every_kind_of_line_break_is_one_and_a_byte_order_mark_is_nothing)
{
    const char *strings[] = {"a\r\nb", "a\rb", "a\u2028b", "\ufeffa\nb"};
    for (size_t i = 0; i < TEST_COUNT(strings); i++)
        page_assert_same_look(&page, DESC(.string = strings[i]), DESC(.string = "a\nb"));

    const unlost_text_metrics one = page_measure(&page, DESC(0));
    const unlost_text_metrics two = page_measure(&page, DESC(.string = "\n"));
    const unlost_text_metrics wide = page_measure(&page, DESC(.string = "\n", .line_spacing = 3));
    assert_int_equal(one.lines, 1);
    assert_int_equal(two.lines, 2);
    assert_true(one.width == 0 && one.baseline > 10 && one.height > one.baseline);
    assert_double_equal(wide.height - one.height, 3 * (two.height - one.height), 0.01);
}

TEST(a_tab_leads_to_the_next_stop)
{
    page_assert_same_look(&page, DESC(.string = "\tb"), DESC(.string = "    b"));
    page_assert_same_look(&page, DESC(.string = "    \tb"), DESC(.string = "        b"));
    assert_float_equal(page_measure(&page, DESC(.string = "i\tb")).width,
                       page_measure(&page, DESC(.string = "W\tb")).width, 0.01f);
}

TEST(lines_align_against_the_widest)
{
    for (int align = UNLOST_ALIGN_LEFT; align <= UNLOST_ALIGN_RIGHT; align++) {
        unlost_image image = page_picture(
            &page, DESC(.string = "H\nHHHHH", .size = 30, .align = (unlost_text_align)align),
            STYLE(0));
        const test_ink narrow = ink_of(&image, 0, 33), wide = ink_of(&image, 33, 70);
        assert_uint_in_range(wide.left, 2, 4);
        assert_double_equal(narrow.left - wide.left,
                            (wide.right - narrow.right + narrow.left - wide.left) * align / 2.0,
                            1.1);
        unlost_image_free(&image);
    }
}

TEST(a_layer_is_placed_by_its_anchor)
{
    const unlost_text_desc desc = {.string = "HHH", .size = 20};
    const unlost_text_metrics size = page_measure(&page, desc);
    const test_ink home = page_ink(&page, desc, STYLE(0));
    assert_double_equal(home.bottom, size.baseline, 0.6);

    const test_ink corner =
        page_ink(&page, desc, STYLE(.x = 160, .y = 128, .anchor_x = 1, .anchor_y = 1));
    assert_double_equal(corner.left - home.left, 160 - size.width, 1);
    assert_double_equal(corner.top - home.top, 128 - size.height, 1);

    const test_ink turned = page_ink(&page, desc, STYLE(.x = 100, .rotation = (float)M_PI_2));
    assert_double_equal(turned.bottom, home.right, 1);
    assert_double_equal(turned.left, 100 - home.bottom, 1);
}

TEST(gamma_changes_only_the_edges)
{
    const unlost_text_desc desc = {.string = "O", .size = 90};
    unlost_image plain = page_picture(&page, desc, STYLE(0));
    unlost_image heavy = page_picture(&page, desc, STYLE(.gamma = 2));
    size_t edges = 0;
    for (size_t i = 0; i < (size_t)4 * plain.width * plain.height; i += 4) {
        const double coverage = plain.pixels[i] / 255.0;
        edges += coverage > 0.1 && coverage < 0.9;
        assert_double_equal(pow(heavy.pixels[i] / 255.0, 2), coverage, 0.008);
    }
    assert_true(edges > 100);
    unlost_image_free(&plain);
    unlost_image_free(&heavy);
}

static uint32_t pixel_in_block(void)
{
    unlost_image image = test_stage_frame(&page.stage);
    const uint32_t pixel = test_pixel(&image, 10, 20);
    unlost_image_free(&image);
    return pixel;
}

TEST(layers_stack_by_order_then_creation_with_their_opacity)
{
    unlost_text *block = page_text(&page, DESC(.string = "\u2588", .size = 40));
    unlost_text_layer *red = page_show(&page, block, STYLE(.color = 0xff0000ff, .order = 1));
    unlost_text_layer *green = page_show(&page, block, STYLE(.color = 0x00ff00ff));
    assert_int_equal(pixel_in_block(), 0xff0000ff);
    unlost_text_layer_set_style(red, &STYLE(.color = 0xff0000ff), NULL);
    assert_int_equal(pixel_in_block(), 0x00ff00ff);
    unlost_text_layer_set_style(green, &STYLE(.color = 0x00ff00cc, .transparency = 0.5f), NULL);
    assert_int_equal(pixel_in_block(), 0x996600ff);
    unlost_text_layer_set_style(red, &STYLE(.hidden = true), NULL);
    assert_int_equal(pixel_in_block(), 0x006600ff);
    unlost_text_layer_destroy(green);
    assert_int_equal(pixel_in_block(), 0x000000ff);
    unlost_text_layer_destroy(red);
}

TEST(a_changed_string_shows_as_a_new_text_would)
{
    unlost_text *text = page_text(&page, DESC(.string = "one"));
    unlost_text_layer *layer = page_show(&page, text, STYLE(0));
    const char *strings[] = {"a much longer one", "two", "owt", "", " ", "back"};
    for (size_t i = 0; i < TEST_COUNT(strings); i++) {
        assert_int_equal(unlost_text_set_string(text, strings[i], NULL), UNLOST_OK);
        unlost_text_layer_set_style(layer, NULL, NULL);
        unlost_image changed = test_stage_frame(&page.stage);
        unlost_text_layer_set_style(layer, &STYLE(.hidden = true), NULL);
        unlost_image fresh = page_picture(&page, DESC(.string = strings[i]), STYLE(0));
        test_assert_same_image(&changed, &fresh);
        assert_true((ink_of(&changed, 0, 30).area > 0) == (strlen(strings[i]) > 1));
        unlost_image_free(&changed);
        unlost_image_free(&fresh);
    }
    unlost_text_layer_destroy(layer);
}

TEST(the_atlas_holds_a_glyph_once_for_every_size)
{
    const size_t before = unlost_glyph_atlas_get_info(page.atlas).glyphs;
    page_measure(&page, DESC(.string = "\u0416\u042f\u0416"));
    const unlost_glyph_atlas_info first = unlost_glyph_atlas_get_info(page.atlas);
    assert_int_equal(first.glyphs, before + 2);
    page_measure(&page, DESC(.string = "\u042f\u0416", .size = 300));
    assert_int_equal(unlost_glyph_atlas_get_info(page.atlas).bytes, first.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ink_has_the_area_of_the_outlines_at_every_size_and_angle),
        cmocka_unit_test(an_edge_is_one_pixel_wide_at_a_thousand_times_the_size),
        cmocka_unit_test(text_is_kerned_ligated_and_joined),
        cmocka_unit_test(directions_mix_within_a_line),
        cmocka_unit_test(a_fallback_font_fills_in_and_what_none_has_is_counted),
        cmocka_unit_test(every_kind_of_line_break_is_one_and_a_byte_order_mark_is_nothing),
        cmocka_unit_test(a_tab_leads_to_the_next_stop),
        cmocka_unit_test(lines_align_against_the_widest),
        cmocka_unit_test(a_layer_is_placed_by_its_anchor),
        cmocka_unit_test(gamma_changes_only_the_edges),
        cmocka_unit_test(layers_stack_by_order_then_creation_with_their_opacity),
        cmocka_unit_test(a_changed_string_shows_as_a_new_text_would),
        cmocka_unit_test(the_atlas_holds_a_glyph_once_for_every_size),
    };
    return PAGE_RUN_TESTS(tests, &page, 160, 128);
}
