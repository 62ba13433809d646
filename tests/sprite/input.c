/* Grids, sheets, appended frames and shaders, good and bad. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "board.h"

#define SHEET(frames) "<TextureAtlas imagePath='art.png'>\n" frames "</TextureAtlas>"
#define DOT "<SubTexture name='dot' x='0' y='0' width='1' height='1'/>\n"

static test_board board;
static unlost_error error;
static char folder[] = "sheets-XXXXXX";

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void write_image(const char *path, const char *picture)
{
    unlost_image image = board_image(picture);
    assert_ok(unlost_image_write_png(&image, path, &error), error);
    unlost_image_free(&image);
}

static unlost_sprite_atlas *load_from(const char *location, const char *image)
{
    return unlost_sprite_atlas_load(
        board.stage.engine, &(unlost_sprite_sheet_desc){.location = location, .image = image},
        &error);
}

static unlost_sprite_atlas *load(const char *xml)
{
    write_file("sheet.xml", xml);
    return load_from("sheet.xml", NULL);
}

/* Takes over the reference to `atlas`. */
static void assert_look(unlost_sprite_atlas *atlas, unlost_sprite sprite, const char *picture)
{
    if (!atlas)
        fail_msg("%s", error.message);
    unlost_sprite_layer *layer = board_layer(&board, LAYER(.atlas = atlas), sprite);
    unlost_sprite_atlas_release(atlas);
    board_assert_shows(&board, picture);
    unlost_sprite_layer_destroy(layer);
}

TEST(a_grid_is_numbered_row_by_row_within_its_margin_and_spacing)
{
    unlost_sprite_atlas_desc grid = {
        .texture = board_texture(&board, "......../.rr.gg../......../.rb.wg../........"),
        .cell_width = 2,
        .cell_height = 1,
        .margin = 1,
        .spacing = 1};
    unlost_sprite_atlas *atlas = unlost_sprite_atlas_create(&grid, &error);
    assert_int_equal(unlost_sprite_atlas_get_info(atlas).frame_count, 4);
    assert_look(atlas, SPRITE(.frame = 3), "wg");
    grid.cell_height = 4;
    assert_null(unlost_sprite_atlas_create(&grid, &error));
    assert_contains(error.message, "no cell of 2 x 4");
    unlost_texture_release(grid.texture);
}

TEST(a_sheet_gives_named_trimmed_and_rotated_frames)
{
    const char *xml = "\ufeff<?xml version='1.0'?>\r\n<!-- packed -->" SHEET(
        DOT "<SubTexture name='a &amp; b' x='1.0' y='0' width='2' height='1' frameX='-1' "
            "frameY='-1' frameWidth='4' frameHeight='3'/>"
            "<SubTexture name='turned' x='0' y='0' width='3' height='2' rotated='true'/>"
            "<SubTexture name='blank' x='0' y='0' width='0' height='0'/>");
    unlost_sprite_atlas *atlas = load(xml);
    uint32_t trimmed;
    assert_ok(unlost_sprite_atlas_find(atlas, "a & b", &trimmed, &error), error);
    assert_int_equal(unlost_sprite_atlas_find(atlas, "none", NULL, &error),
                     UNLOST_ERROR_INVALID_ARGUMENT);
    assert_look(atlas, SPRITE(.frame = trimmed, .x = 5, .anchor_x = 1), "..../..gb");
    assert_look(load(xml), SPRITE(.frame = 2), "br/gk/rw");
    assert_look(load(xml), SPRITE(.frame = 3), ".");
}

#define PICTURE(x, y, w, h) "'frame': {'x': " #x ", 'y': " #y ", 'w': " #w ", 'h': " #h "}"
#define TRIM(x, y, w, h)                                                                           \
    "'trimmed': true, 'spriteSourceSize': {'x': " #x ", 'y': " #y "}, 'sourceSize': {'w': " #w     \
    ", 'h': " #h "}"
#define META "'meta': {'image': 'art.png'}"
#define HASH(frames) "{'frames': {" frames "}, " META "}"

/* Single quotes become double ones. The file's name says nothing of its format. */
static unlost_sprite_atlas *load_json(const char *json)
{
    char *text = strdupa(json);
    for (char *quote; (quote = strchr(text, '\''));)
        *quote = '"';
    return load(text);
}

TEST(a_json_sheet_of_any_form_gives_named_trimmed_and_rotated_frames_in_its_order)
{
#define FIRST PICTURE(1.0, 0, 2, 1) ", 'rotated': false, " TRIM(1, 1, 4, 3)
#define SECOND PICTURE(0, 0, 2, 3) ", 'rotated': true, " TRIM(3, 1, 6, 4)
#define THIRD PICTURE(0, 1, 1, 1) ", 'trimmed': false, 'pivot': {'x': 0.5, 'y': 0.5}"
#define ARRAY                                                                                      \
    "[{'filename': 'z', " FIRST "}, {'filename': '\u00e9', " SECOND "}, {'filename': 'a', " THIRD  \
    "}]"
    const char *const sheets[] = {
        HASH("'z': {" FIRST "}, '\\u00e9': {" SECOND "}, 'a': {" THIRD "}"),
        ("\ufeff\r\n{'frames': " ARRAY ", " META "}"),
        ("{'textures': [{'image': 'art.png', 'frames': " ARRAY "}]}"),
    };
    for (size_t i = 0; i < TEST_COUNT(sheets); i++) {
        unlost_sprite_atlas *atlas = load_json(sheets[i]);
        uint32_t turned;
        assert_non_null(atlas);
        assert_ok(unlost_sprite_atlas_find(atlas, "\u00e9", &turned, &error), error);
        assert_look(atlas, SPRITE(.frame = turned, .x = 6, .anchor_x = 1),
                    "...../...br/...gk/...rw");
        assert_look(load_json(sheets[i]), SPRITE(.x = 5, .anchor_x = 1), "..../..gb");
        assert_look(load_json(sheets[i]), SPRITE(.frame = 2), "w");
    }
}

static void assert_has_frame(unlost_sprite_atlas *atlas, const char *name)
{
    if (!atlas)
        fail_msg("%s", error.message);
    assert_ok(unlost_sprite_atlas_find(atlas, name, NULL, &error), error);
    unlost_sprite_atlas_release(atlas);
}

TEST(sheets_in_other_encodings_are_read)
{
    assert_has_frame(load("<?xml version='1.0' encoding='windows-1252'?>" SHEET(
                         "<SubTexture name='\xe8\x80' x='0' y='0' width='1' height='1'/>")),
                     "\u00e8\u20ac");
    assert_null(load("<?xml version='1.0' encoding='Shift_JIS'?>" SHEET(DOT)));
    assert_contains(error.message, "sheet.xml:1: bad XML: unknown encoding");

    static const uint16_t json[] =
        u"\ufeff{\"frames\": {\"\u4e2d\": {\"frame\": {\"x\": 0, \"y\": 0, \"w\": 1, \"h\": 1}}}}";
    FILE *file = fopen("sheet.xml", "w");
    assert_non_null(file);
    fwrite(json, 1, sizeof json - sizeof *json, file);
    fclose(file);
    assert_has_frame(load_from("sheet.xml", "art.png"), "\u4e2d");
}

TEST(polygons_are_drawn_as_their_rectangles_unless_those_overlap)
{
#define POLYGON(name, x, w) "'" name "': {" PICTURE(x, 0, w, 1) ", 'triangles': []}"
    assert_look(load_json(HASH(POLYGON("a", 0, 1) "," POLYGON("b", 1, 2) "," POLYGON("c", 1, 2))),
                SPRITE(.frame = 2), "gb");
    assert_null(load_json(HASH(POLYGON("a", 0, 2) "," POLYGON("b", 1, 2))));
    assert_int_equal(error.status, UNLOST_ERROR_UNSUPPORTED);
    assert_contains(error.message, "sheet.xml: frame \"b\": its rectangle overlaps");
}

TEST(a_bad_json_sheet_is_refused_by_name_frame_and_cause)
{
#define ONE PICTURE(0, 0, 1, 1)
    const char *cases[][2] = {
        {"{'frames':\n{", "sheet.xml:2: bad JSON"},
        {"[]", "sheet.xml: has no \"frames\""},
        {HASH(""), "sheet.xml: has no \"frames\""},
        {HASH("'a': {" ONE "}, 'a': {" ONE "}"), "duplicate object key near '\"a\"'"},
        {HASH("'a': 1"), "sheet.xml: frame \"a\": frame.x must be a whole number from 0"},
        {"{'frames': [{" ONE "}, {" PICTURE(0, 0, 1.5, 1) "}], " META "}", "frame 1: frame.w must"},
        {HASH("'a': {" PICTURE(0, -1, 1, 1) "}"), "frame.y must"},
        {HASH("'a': {" PICTURE(0, 0, 1, 4294967297) "}"), "frame.h must"},
        {HASH("'a': {" ONE ", 'rotated': 90}"), "rotated must be true or false"},
        {HASH("'a': {" ONE ", 'trimmed': true}"), "spriteSourceSize.x must"},
        {HASH("'a': {" PICTURE(0, 0, 3, 2) ", 'rotated': true}"), "leaves the image of 3 x 2"},
    };
    const size_t textures = unlost_engine_get_info(board.stage.engine).textures;
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        assert_null(load_json(cases[i][0]));
        assert_int_equal(error.status, UNLOST_ERROR_BAD_DATA);
        assert_contains(error.message, cases[i][1]);
    }
    assert_int_equal(unlost_engine_get_info(board.stage.engine).textures, textures);

    assert_null(load_json("{'frames': [{" ONE "}], 'meta': {'image': 'gone.png'}}"));
    assert_int_equal(error.status, UNLOST_ERROR_IO);
    assert_contains(error.message, "sheet.xml: gone.png");
    assert_null(load_json("{'textures': [{}, {}]}"));
    assert_contains(error.message, "has 2 images");
    assert_int_equal(truncate("sheet.xml", UNLOST_MAX_JSON_SHEET_BYTES + 1), 0);
    assert_null(load_from("sheet.xml", NULL));
    assert_int_equal(error.status, UNLOST_ERROR_OVER_LIMIT);
}

TEST(a_sheet_finds_its_image_beside_it)
{
    assert_look(load("<TextureAtlas imagePath='C:\\work\\art.png'>" DOT "</TextureAtlas>"),
                SPRITE(0), "r");
    const char *renamed = "<TextureAtlas imagePath='my old.png'>" DOT "</TextureAtlas>";
    assert_null(load(renamed));
    assert_int_equal(error.status, UNLOST_ERROR_IO);
    assert_contains(error.message, "sheet.xml:1: ");
    assert_contains(error.message, "my old.png");
    assert_look(load_from("sheet.xml", "art.png"), SPRITE(0), "r");
    write_image("sheet.png", "g");
    assert_look(load(renamed), SPRITE(0), "g");

    write_image("my old.png", "b");
    char url[4096] = "file://";
    assert_non_null(realpath("sheet.xml", url + strlen(url)));
    assert_look(load_from(url, NULL), SPRITE(0), "b");
    write_file("my old.png", "damaged");
    assert_null(load(renamed));
    assert_int_equal(error.status, UNLOST_ERROR_BAD_DATA);
    unlink("my old.png");
    unlink("sheet.png");
}

TEST(a_bad_sheet_is_refused_by_name_line_and_cause)
{
    const char *cases[][2] = {
        {"", "sheet.xml:1: bad XML"},
        {"<TextureAtlas imagePath='art.png'>\n" DOT, "sheet.xml:3: bad XML"},
        {"<plist/>", "sheet.xml:1: the root element is <plist>"},
        {SHEET("<sprite n='a'/>"), "sheet.xml: has no <SubTexture>"},
        {SHEET(DOT DOT), "sheet.xml:3: there is already a frame named \"dot\""},
        {SHEET("<SubTexture x='0' y='0' width='1'/>"), "sheet.xml:2: the SubTexture has no height"},
        {SHEET("<SubTexture x='1,5'/>"), "sheet.xml:2: x is \"1,5\""},
        {SHEET("<SubTexture x='0.5'/>"), "x is \"0.5\""},
        {SHEET("<SubTexture x=''/>"), "x is \"\""},
        {SHEET("<SubTexture x='-1'/>"), "x is \"-1\""},
        {SHEET("<SubTexture x='4294967296'/>"), "x is \"4294967296\""},
        {SHEET("<SubTexture x='0' y='0' width='1' height='1' rotated='y'/>"), "rotated is \"y\""},
        {SHEET("<SubTexture x='2' y='0' width='2' height='1'/>"), "leaves the image of 3 x 2"},
    };
    const size_t textures = unlost_engine_get_info(board.stage.engine).textures;
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        assert_null(load(cases[i][0]));
        assert_int_equal(error.status, UNLOST_ERROR_BAD_DATA);
        assert_contains(error.message, cases[i][1]);
    }
    assert_int_equal(unlost_engine_get_info(board.stage.engine).textures, textures);

    assert_int_equal(truncate("sheet.xml", UNLOST_MAX_SHEET_BYTES + 1), 0);
    assert_null(load_from("sheet.xml", NULL));
    assert_int_equal(error.status, UNLOST_ERROR_OVER_LIMIT);
    assert_null(load_from("nowhere.xml", NULL));
    assert_contains(error.message, "nowhere.xml");
}

static unlost_status append(unlost_sprite_atlas *atlas, const char *name, const char *picture)
{
    unlost_image image = board_image(picture);
    const unlost_status status = unlost_sprite_atlas_append(atlas, name, &image, NULL, &error);
    unlost_image_free(&image);
    return status;
}

TEST(appending_fills_free_space_and_a_refusal_changes_nothing)
{
    unlost_texture *texture = board_texture(&board, "w.../...w/..../....");
    unlost_sprite_atlas *atlas = unlost_sprite_atlas_create(
        &(unlost_sprite_atlas_desc){.texture = texture, .empty = true}, &error);
    unlost_sprite_atlas_add_frame(atlas, &(unlost_sprite_frame){.width = 1, .height = 1}, NULL,
                                  NULL);
    assert_ok(append(atlas, "red", "rr"), error);
    const unlost_sprite_frame corner = {.x = 3, .y = 1, .width = 1, .height = 1};
    unlost_sprite_atlas_add_frame(atlas, &corner, NULL, NULL);
    assert_int_equal(append(atlas, "red", "bb"), UNLOST_ERROR_INVALID_ARGUMENT);
    assert_int_equal(append(atlas, "green", "g/g/g"), UNLOST_ERROR_OVER_LIMIT);
    assert_ok(append(atlas, "green", "gg/gg"), error);
    assert_ok(append(atlas, NULL, "bb"), error);
    assert_int_equal(append(atlas, NULL, "b"), UNLOST_ERROR_OVER_LIMIT);
    assert_int_equal(unlost_sprite_atlas_get_info(atlas).frame_count, 5);
    assert_look(board_atlas(texture), SPRITE(0), "w.../rr.w/ggbb/gg..");
    unlost_sprite_atlas_release(atlas);
}

TEST(bad_sprites_and_styles_change_nothing)
{
    unlost_sprite_layer *layer = board_layer(&board, LAYER(0), SPRITE(0));
    const unlost_sprite bad[] = {{.frame = 5}, {.clip = 1}, {.rotation = NAN}, {.x = INFINITY}};
    for (size_t i = 0; i < TEST_COUNT(bad); i++) {
        const unlost_sprite pair[] = {{.frame = FRAME_BLUE}, bad[i]};
        assert_int_equal(unlost_sprite_layer_add(layer, pair, 2, &error),
                         UNLOST_ERROR_INVALID_ARGUMENT);
        assert_contains(error.message, "sprite 2 ");
        assert_int_not_equal(unlost_sprite_layer_set(layer, 0, &bad[i], 1, NULL), UNLOST_OK);
    }
    assert_int_equal(unlost_sprite_layer_add(layer, bad, UNLOST_MAX_SPRITES, NULL),
                     UNLOST_ERROR_OVER_LIMIT);
    assert_int_not_equal(unlost_sprite_layer_set(layer, 1, &SPRITE(0), 1, NULL), UNLOST_OK);
    assert_int_not_equal(unlost_sprite_layer_remove(layer, 1, SIZE_MAX, NULL), UNLOST_OK);
    assert_int_not_equal(unlost_sprite_layer_set_style(layer, &STYLE(.blend = 9), NULL), UNLOST_OK);
    assert_int_not_equal(unlost_sprite_layer_set_style(layer, &STYLE(.x = NAN), NULL), UNLOST_OK);
    const unlost_sprite_clip_desc clip = {.frames = (uint32_t[]){0, 5}, .frame_count = 2};
    assert_int_equal(unlost_sprite_atlas_add_clip(board.atlas, &clip, NULL), 0);
    board_assert_shows(&board, "rr/rr");
    unlost_sprite_layer_destroy(layer);
}

TEST(a_bad_shader_is_refused_with_the_cause)
{
    const char *cases[][2] = {{"fn shade(f: Fragment) -> vec4f {\n  return nonsense;\n}", ":2:"},
                              {"", "shade"},
                              {"@group(1) @binding(0) var<uniform> own: vec4f;"
                               "fn shade(f: Fragment) -> vec4f { return own; }",
                               "layout"}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        assert_null(unlost_sprite_shader_create(board.stage.engine, "ripple", cases[i][0], &error));
        assert_int_equal(error.status, UNLOST_ERROR_BAD_DATA);
        assert_contains(error.message, "ripple");
        assert_contains(error.message, cases[i][1]);
    }
}

TEST(a_layer_may_not_read_its_own_target)
{
    unlost_texture *target = unlost_texture_create_target(board.stage.engine, 2, 2, 0, NULL, NULL);
    unlost_texture *clone = unlost_texture_clone(target, NULL, NULL);
    unlost_sprite_renderer *renderer =
        board_renderer((unlost_sprite_renderer_desc){.target = target});
    assert_null(unlost_sprite_layer_create(
        renderer, &LAYER(.atlas = board.atlas, .textures = {clone}), &error));
    assert_contains(error.message, "the target that it is drawn into");
    unlost_sprite_renderer_destroy(renderer);
    unlost_texture_release(clone);
    unlost_texture_release(target);
}

static int open_board(TEST_UNUSED void **state)
{
    board = board_open(8, 4);
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    write_image("art.png", "rgb/wkr");
    return 0;
}

static int close_board(TEST_UNUSED void **state)
{
    board_close(&board);
    unlink("art.png");
    unlink("sheet.xml");
    return chdir("..") || rmdir(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_is_numbered_row_by_row_within_its_margin_and_spacing),
        cmocka_unit_test(a_sheet_gives_named_trimmed_and_rotated_frames),
        cmocka_unit_test(
            a_json_sheet_of_any_form_gives_named_trimmed_and_rotated_frames_in_its_order),
        cmocka_unit_test(sheets_in_other_encodings_are_read),
        cmocka_unit_test(polygons_are_drawn_as_their_rectangles_unless_those_overlap),
        cmocka_unit_test(a_bad_json_sheet_is_refused_by_name_frame_and_cause),
        cmocka_unit_test(a_sheet_finds_its_image_beside_it),
        cmocka_unit_test(a_bad_sheet_is_refused_by_name_line_and_cause),
        cmocka_unit_test(appending_fills_free_space_and_a_refusal_changes_nothing),
        cmocka_unit_test(bad_sprites_and_styles_change_nothing),
        cmocka_unit_test(a_bad_shader_is_refused_with_the_cause),
        cmocka_unit_test(a_layer_may_not_read_its_own_target),
    };
    return cmocka_run_group_tests(tests, open_board, close_board);
}
