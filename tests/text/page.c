#include "page.h"

#include <assert.h>

unlost_font *page_font(const char *family)
{
    unlost_error error;
    unlost_font *font = unlost_font_find(&(unlost_font_query){.family = family}, &error);
    if (!font)
        fail_msg("%s", error.message);
    return font;
}

test_page page_open(uint32_t width, uint32_t height)
{
    test_page page = {.stage = test_stage_open(width, height, NULL),
                      .sans = page_font("DejaVu Sans"),
                      .ubuntu = page_font("Ubuntu")};
    unlost_error error;
    page.atlas = unlost_glyph_atlas_create(page.stage.engine, &error);
    page.renderer = unlost_text_renderer_create(
        &(unlost_text_renderer_desc){.surface = page.stage.surface}, &error);
    if (!page.atlas || !page.renderer)
        fail_msg("%s", error.message);
    return page;
}

void page_close(test_page *page)
{
    unlost_font_release(page->sans);
    unlost_font_release(page->ubuntu);
    unlost_glyph_atlas_release(page->atlas);
    for (size_t i = 0; i < page->text_count; i++)
        unlost_text_release(page->texts[i]);
    unlost_text_renderer_destroy(page->renderer);
    test_stage_close(&page->stage);
}

static test_page *shared;
static uint32_t shared_width, shared_height;

void page_share(test_page *page, uint32_t width, uint32_t height)
{
    shared = page;
    shared_width = width;
    shared_height = height;
}

int page_set_up(TEST_UNUSED void **state)
{
    *shared = page_open(shared_width, shared_height);
    return 0;
}

int page_tear_down(TEST_UNUSED void **state)
{
    page_close(shared);
    return 0;
}

static unlost_text *make_text(test_page *page, unlost_text_desc desc)
{
    desc.font = desc.font ? desc.font : page->sans;
    unlost_error error;
    unlost_text *text = unlost_text_create(page->atlas, &desc, &error);
    if (!text)
        fail_msg("%s", error.message);
    return text;
}

unlost_text *page_text(test_page *page, unlost_text_desc desc)
{
    assert(page->text_count < TEST_COUNT(page->texts));
    return page->texts[page->text_count++] = make_text(page, desc);
}

unlost_text_layer *page_show(test_page *page, unlost_text *text, unlost_text_style style)
{
    unlost_error error;
    unlost_text_layer *layer = unlost_text_layer_create(page->renderer, text, &style, &error);
    if (!layer)
        fail_msg("%s", error.message);
    return layer;
}

unlost_image page_picture(test_page *page, unlost_text_desc desc, unlost_text_style style)
{
    unlost_text *text = make_text(page, desc);
    unlost_text_layer *layer = page_show(page, text, style);
    unlost_text_release(text);
    const unlost_image image = test_stage_frame(&page->stage);
    unlost_text_layer_destroy(layer);
    return image;
}

test_ink ink_of(const unlost_image *image, uint32_t first_row, uint32_t end_row)
{
    test_ink ink = {.left = image->width, .top = image->height};
    for (uint32_t y = first_row; y < end_row; y++) {
        for (uint32_t x = 0; x < image->width; x++) {
            const uint32_t red = test_pixel(image, x, y) >> 24;
            ink.area += red / 255.0;
            if (red < 128)
                continue;
            ink.left = x < ink.left ? x : ink.left;
            ink.top = y < ink.top ? y : ink.top;
            ink.right = x >= ink.right ? x + 1 : ink.right;
            ink.bottom = y + 1;
        }
    }
    return ink;
}

test_ink page_ink(test_page *page, unlost_text_desc desc, unlost_text_style style)
{
    unlost_image image = page_picture(page, desc, style);
    const test_ink ink = ink_of(&image, 0, image.height);
    unlost_image_free(&image);
    return ink;
}

unlost_text_metrics page_measure(test_page *page, unlost_text_desc desc)
{
    unlost_text *text = make_text(page, desc);
    const unlost_text_metrics metrics = unlost_text_get_metrics(text);
    unlost_text_release(text);
    return metrics;
}

void page_assert_same_look(test_page *page, unlost_text_desc a, unlost_text_desc b)
{
    unlost_image first = page_picture(page, a, (unlost_text_style){0});
    unlost_image second = page_picture(page, b, (unlost_text_style){0});
    test_assert_not_blank(&first);
    test_assert_same_image(&first, &second);
    unlost_image_free(&first);
    unlost_image_free(&second);
}
