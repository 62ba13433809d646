/* Word wrap. A wrapped text must look like the same text with its lines broken by hand. */
#include <stdlib.h>

#include "page.h"

#define DESC(...) ((unlost_text_desc){__VA_ARGS__})
#define SHY "\u00ad"
#define ALEF "\u05d0"
#define BET "\u05d1"

static test_page page;

static void assert_wraps(const char *string, const char *widest, const char *lines)
{
    for (unlost_text_align align = 0; align <= UNLOST_ALIGN_RIGHT; align += UNLOST_ALIGN_RIGHT) {
        const float width = page_measure(&page, DESC(.string = widest)).width;
        page_assert_same_look(&page, DESC(.string = string, .wrap_width = width, .align = align),
                              DESC(.string = lines, .align = align));
    }
}

TEST(lines_are_filled_with_whole_words_and_lose_their_last_spaces)
{
    assert_wraps("one two six ten a", "one two", "one two\nsix ten\na");
    assert_wraps("one two   six\n\n  a one two", "one two", "one two\nsix\n\n  a one\ntwo");
    assert_wraps("one two", "one two", "one two");
    assert_wraps("a\tbe one", "a\tbe", "a\tbe\none");
}

TEST(lines_break_where_unicode_allows)
{
    assert_wraps("well-known", "known..", "well-\nknown");
    assert_wraps("is 10\u00a0km", "is 10 k", "is\n10\u00a0km");
    assert_wraps("so be it !", "so be it", "so be\nit !");
    assert_wraps("de" SHY "vice" SHY "loss", "device-", "device-\nloss");
    assert_wraps("de" SHY "vice" SHY "loss", "device", "de-\nvice-\nloss");
    /* No spaces part these words, and no line may start with the full stop. */
    assert_wraps("\u4e00\u4e8c\u4e09\u3002", "\u4e00\u4e8c\u4e09", "\u4e00\u4e8c\n\u4e09\u3002");
}

TEST(a_word_too_long_for_a_line_is_cut_between_whole_characters)
{
    assert_wraps("a 0000000", "000", "a\n000\n000\n0");
    assert_wraps("e\u0301\U0001f600 n", ".", "e\u0301\n\U0001f600\nn");
}

TEST(a_right_to_left_paragraph_starts_on_its_first_line_and_keeps_its_direction)
{
    assert_wraps(ALEF ALEF " " BET BET " ab!", ALEF ALEF " " BET BET,
                 ALEF ALEF " " BET BET "\n!ab");
}

TEST(no_line_of_any_text_is_too_wide_and_no_letter_is_lost)
{
    static const char *const pieces[] = {"A", "V", "T", "o", ALEF, "\u0628", "1",
                                         ".", "-", " ", " ", "\t", SHY,      "\n"};
    unsigned seed = 1;
    for (int round = 0; round < 300; round++) {
        char string[256], *end = string;
        uint32_t inked = 0, all = 0;
        for (int count = rand_r(&seed) % 100 + 1; count > 0; count--, all++) {
            const size_t piece = (size_t)rand_r(&seed) % TEST_COUNT(pieces);
            end = stpcpy(end, pieces[piece]);
            inked += piece < 9;
        }
        const float width = 25 + (float)(rand_r(&seed) % 1000) / 10;
        const unlost_text_metrics metrics =
            page_measure(&page, DESC(.string = string, .wrap_width = width));
        if (metrics.width > width + 0.001F)
            fail_msg("\"%s\" is %g wide, not %g", string, metrics.width, width);
        assert_uint_in_range(metrics.glyphs, inked, all);
    }
}

TEST(a_paragraph_of_the_greatest_length_is_wrapped)
{
    static char words[UNLOST_MAX_TEXT_BYTES + 1];
    for (size_t i = 0; i < UNLOST_MAX_TEXT_BYTES; i++)
        words[i] = "lorem ipsum sit "[i % 16];
    const float width =
        page_measure(&page, DESC(.string = "lorem ipsum sit", .font = page.ubuntu)).width;
    const unlost_text_desc desc = {.string = words, .font = page.ubuntu, .wrap_width = width + 1};
    assert_int_equal(page_measure(&page, desc).lines, UNLOST_MAX_TEXT_BYTES / 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_filled_with_whole_words_and_lose_their_last_spaces),
        cmocka_unit_test(lines_break_where_unicode_allows),
        cmocka_unit_test(a_word_too_long_for_a_line_is_cut_between_whole_characters),
        cmocka_unit_test(
            a_right_to_left_paragraph_starts_on_its_first_line_and_keeps_its_direction),
        cmocka_unit_test(no_line_of_any_text_is_too_wide_and_no_letter_is_lost),
        cmocka_unit_test(a_paragraph_of_the_greatest_length_is_wrapped),
    };
    return PAGE_RUN_TESTS(tests, &page, 96, 96);
}
