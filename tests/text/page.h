/* A stage with a text renderer, an atlas and two fonts. Each function fails the test on an error.
 */
#pragma once

#include <unlost/text.h>

#include "engine/support/stage.h"

typedef struct test_page {
    test_stage stage;
    unlost_text_renderer *renderer;
    unlost_glyph_atlas *atlas;
    unlost_font *sans;   /* DejaVu Sans, which has Arabic and Hebrew. */
    unlost_font *ubuntu; /* Has neither. */
    unlost_text *texts[16];
    size_t text_count;
} test_page;

/* No kind is enabled. */
test_page page_open(uint32_t width, uint32_t height);
void page_close(test_page *page);

/* Runs a group of tests that share one page. */
#define PAGE_RUN_TESTS(tests, page, width, height)                                                 \
    (page_share(page, width, height), cmocka_run_group_tests(tests, page_set_up, page_tear_down))
void page_share(test_page *page, uint32_t width, uint32_t height);
int page_set_up(void **state);
int page_tear_down(void **state);

unlost_font *page_font(const char *family);
/* In `sans` unless `desc` has a font. The page releases it. */
unlost_text *page_text(test_page *page, unlost_text_desc desc);
unlost_text_layer *page_show(test_page *page, unlost_text *text, unlost_text_style style);
/* A frame with this one layer added. The caller frees it. */
unlost_image page_picture(test_page *page, unlost_text_desc desc, unlost_text_style style);
unlost_text_metrics page_measure(test_page *page, unlost_text_desc desc);
void page_assert_same_look(test_page *page, unlost_text_desc a, unlost_text_desc b);

typedef struct test_ink {
    double area;                       /* The red channel's sum, in whole pixels. */
    uint32_t left, top, right, bottom; /* Around the pixels that are more than half red. */
} test_ink;

test_ink ink_of(const unlost_image *image, uint32_t first_row, uint32_t end_row);
/* Of such a frame as page_picture's. */
test_ink page_ink(test_page *page, unlost_text_desc desc, unlost_text_style style);
