/* Fonts and strings that are missing, damaged or too large. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "page.h"

static void assert_font_refused(const void *bytes, size_t size, off_t length, unlost_status status,
                                const char *cause)
{
    char path[] = "font-XXXXXX";
    const int file = mkstemp(path);
    assert_true(file >= 0);
    assert_int_equal(write(file, bytes, size), size);
    assert_int_equal(ftruncate(file, length), 0);
    close(file);
    unlost_error error;
    const unlost_font *font = unlost_font_load(path, 0, &error);
    unlink(path);
    assert_null(font);
    assert_int_equal(error.status, status);
    assert_contains(error.message, path);
    assert_contains(error.message, cause);
}

TEST(a_bad_font_is_refused_by_name_and_cause)
{
    unlost_font *good = page_font("Ubuntu");
    unlost_bytes file;
    assert_int_equal(unlost_read_file(unlost_font_path(good), NULL, &file, NULL), UNLOST_OK);
    const off_t size = (off_t)file.size;

    assert_font_refused("", 0, 0, UNLOST_ERROR_BAD_DATA, "not a TrueType");
    assert_font_refused("<html>", 6, 100, UNLOST_ERROR_BAD_DATA, "not a TrueType");
    assert_font_refused("wOF2", 4, 100, UNLOST_ERROR_UNSUPPORTED, "WOFF");
    assert_font_refused(file.data, file.size, size / 2, UNLOST_ERROR_BAD_DATA, "cut short");
    assert_font_refused(file.data, file.size, UNLOST_MAX_FONT_BYTES + 1, UNLOST_ERROR_OVER_LIMIT,
                        "");
    char *outlines = memmem(file.data, file.size, "glyf", 4);
    assert_non_null(outlines);
    outlines[3] = 'g';
    assert_font_refused(file.data, file.size, size, UNLOST_ERROR_UNSUPPORTED, "no outlines");

    unlost_error error;
    assert_null(unlost_font_load(unlost_font_path(good), 1, &error));
    assert_contains(error.message, "no face 1");
    assert_null(unlost_font_load("nowhere.ttf", 0, &error));
    assert_int_equal(error.status, UNLOST_ERROR_IO);
    assert_contains(error.message, "nowhere.ttf");
    free(file.data);
    unlost_font_release(good);
}

TEST(a_family_is_found_in_its_style_and_never_replaced_by_another)
{
    const struct {
        unlost_font_query query;
        const char *file;
    } cases[] = {{{.family = "ubuntu"}, "Ubuntu-R."},
                 {{.family = "Ubuntu", .weight = 700, .italic = true}, "Ubuntu-BI."},
                 {{.family = "monospace"}, "/"},
                 {{0}, "/"}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        unlost_font *font = unlost_font_find(&cases[i].query, NULL);
        assert_non_null(font);
        assert_contains(unlost_font_path(font), cases[i].file);
        unlost_font_release(font);
    }
    unlost_error error;
    assert_null(unlost_font_find(&(unlost_font_query){.family = "No Such Sans"}, &error));
    assert_int_equal(error.status, UNLOST_ERROR_IO);
    assert_contains(error.message, "\"No Such Sans\"");
}

TEST(a_refused_change_leaves_the_text_and_its_layer_as_they_were)
{
    test_page page = page_open(64, 32);
    unlost_text *text = page_text(&page, (unlost_text_desc){.string = "kept"});
    unlost_text_layer *layer = page_show(&page, text, (unlost_text_style){.x = 3});
    unlost_image before = test_stage_frame(&page.stage);
    test_assert_not_blank(&before);

    unlost_error error;
    assert_int_equal(unlost_text_set_string(text, "one\r\ncaf\xe9", &error), UNLOST_ERROR_BAD_DATA);
    assert_contains(error.message, "line 2 has 0xe9, at byte 8");
    const char *malformed[] = {"\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82"};
    for (size_t i = 0; i < TEST_COUNT(malformed); i++)
        assert_int_equal(unlost_text_set_string(text, malformed[i], NULL), UNLOST_ERROR_BAD_DATA);

    static char endless[UNLOST_MAX_TEXT_BYTES + 2];
    memset(endless, 'a', sizeof endless - 1);
    assert_int_equal(unlost_text_set_string(text, endless, NULL), UNLOST_ERROR_OVER_LIMIT);

    const char isolate[] = {'\xe2', '\x81', '\xa8'};
    for (size_t i = 0; i <= UNLOST_MAX_LINE_ISOLATES; i++)
        memcpy(endless + 3 * i, isolate, 3);
    endless[3 * (UNLOST_MAX_LINE_ISOLATES + 1)] = 0;
    assert_int_equal(unlost_text_set_string(text, endless, &error), UNLOST_ERROR_OVER_LIMIT);
    assert_contains(error.message, "isolates");

    const unlost_text_desc descs[] = {{.string = "no font"},
                                      {.font = page.sans, .size = -1},
                                      {.font = page.sans, .line_spacing = NAN},
                                      {.font = page.sans, .wrap_width = -1},
                                      {.font = page.sans, .wrap_width = NAN},
                                      {.font = page.sans, .align = 3}};
    for (size_t i = 0; i < TEST_COUNT(descs); i++)
        assert_int_equal(unlost_text_set(text, &descs[i], NULL), UNLOST_ERROR_INVALID_ARGUMENT);
    assert_int_equal(unlost_text_layer_set_style(layer, &(unlost_text_style){.y = NAN}, &error),
                     UNLOST_ERROR_INVALID_ARGUMENT);
    assert_contains(error.message, "y is");

    assert_int_equal(unlost_text_get_metrics(text).glyphs, 4);
    unlost_image after = test_stage_frame(&page.stage);
    test_assert_same_image(&before, &after);
    unlost_image_free(&before);
    unlost_image_free(&after);
    page_close(&page);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_font_is_refused_by_name_and_cause),
        cmocka_unit_test(a_family_is_found_in_its_style_and_never_replaced_by_another),
        cmocka_unit_test(a_refused_change_leaves_the_text_and_its_layer_as_they_were),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
