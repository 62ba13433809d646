/* The parsers, with no device. With UNLOST_TEST_CORPUS set, the fuzzer's seeds are left there. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "scene/files.h"
#include "scene/formats/gltf/gltf.h"
#include "scene/formats/half.h"
#include "scene/fuzz.h"

#define PRIMITIVE "meshes/0/primitives/0"

static ul_reader reader;
static unlost_error error;
static union {
    ul_gltf gltf;
    ul_sky sky;
} result;

static unlost_status fetch(TEST_UNUSED const ul_reader *from, const char *location, void **data,
                           size_t *size, unlost_error *failure)
{
    unlost_bytes bytes = {0};
    const unlost_status status = unlost_read_file(location, NULL, &bytes, failure);
    *data = bytes.data;
    *size = bytes.size;
    return status;
}

static bool parse(ul_parser *parser, const char *name)
{
    ul_reader_close(&reader);
    memset(&result, 0, sizeof result);
    const unlost_bytes file = test_read(name);
    reader = (ul_reader){.location = name,
                         .error = &error,
                         .budget = UL_PARSE_BUDGET,
                         .fetch = fetch,
                         .file = file.data};
    return ul_parse(&reader, parser, (unlost_bytes){file.data, file.size}, &result);
}

static void assert_refused(ul_parser *parser, const char *name, const char *cause)
{
    if (parse(parser, name))
        fail_msg("accepted, though: %s", cause);
    assert_contains(error.message, name);
    assert_contains(error.message, cause);
}

TEST(interleaved_normalised_and_sparse_accessors_are_unpacked)
{
    const struct {
        int16_t position[4];
        int8_t normal[4];
        uint16_t uv[2];
    } packed[4] = {{{1, 2, -3}, {127, -128, 0}, {65535, 13107}}, [3] = {{7, 8, 9}, {0}, {0}}};
    test_gltf gltf = test_gltf_square();
    test_gltf_add(&gltf, "VEC3", GL_SHORT, 4, packed, sizeof packed);
    test_gltf_add(&gltf, "VEC3", GL_SHORT, 1, (int16_t[]){4, 5, 6}, 6);
    test_gltf_set(&gltf, "bufferViews/4/byteStride", "%zu", sizeof *packed);
    test_gltf_set(&gltf, "accessors/4/sparse",
                  "{'count':1,'indices':{'bufferView':3,'byteOffset':2,'componentType':5121},"
                  "'values':{'bufferView':5}}");
    test_gltf_set(&gltf, "accessors/1",
                  "{'bufferView':4,'byteOffset':8,'componentType':5120,'normalized':true,"
                  "'type':'VEC3','count':4.0}");
    test_gltf_set(&gltf, "accessors/2",
                  "{'bufferView':4,'byteOffset':12,'componentType':5123,'normalized':true,"
                  "'type':'VEC2','count':4}");
    test_gltf_set(&gltf, PRIMITIVE "/attributes/POSITION", "4");
    assert_true(parse(ul_parse_gltf, test_gltf_write(&gltf, "packed.gltf")));

    const unlost_vertex *vertices = result.gltf.meshes->primitives->mesh.vertices;
    assert_memory_equal(vertices[0].position, ((float[]){1, 2, -3}), 12);
    assert_memory_equal(vertices[0].normal, ((float[]){1, -1, 0}), 12);
    assert_memory_equal(vertices[0].uv, ((float[]){1, 0.2f}), 8);
    assert_memory_equal(vertices[2].position, ((float[]){4, 5, 6}), 12);
    assert_memory_equal(vertices[3].position, ((float[]){7, 8, 9}), 12);
}

TEST(inconsistent_models_are_refused_with_the_place_and_the_cause)
{
    static const char *const cases[][3] = {
        {"asset/version", "'1.0'", "glTF 1.0 is not supported"},
        {"extensionsRequired", "['KHR_texture_basisu']", "KHR_texture_basisu"},
        {"extensionsRequired", "['A\\u001b[2J']", "extension A?[2J,"},
        {"scene", "1", "\"scene\" is out of range"},
        {"buffers/0/byteLength", "9999", "buffers[0]: the data is cut short"},
        {"buffers/0/uri", "'gone.bin'", "gone.bin"},
        {"buffers/0/uri", "'data:;base64,@@'", "not base64"},
        {"buffers/0/uri", "'/a.bin'", "neither relative nor data"},
        {"buffers/0/uri", "'\\\\host\\\\a.bin'", "neither relative nor data"},
        {"buffers/0/uri", "'C:\\\\a.bin'", "neither relative nor data"},
        {"nodes/4/extensions/EXT_mesh_gpu_instancing/attributes/ROTATION", "8",
         "nodes[4]: \"ROTATION\" has 2 elements, but there are 4 instances"},
        {"materials/1/extensions/KHR_materials_sheen/sheenColorFactor", "1",
         "materials[1]: \"sheenColorFactor\" is not an array"},
        {"images/0/uri", "'file:///a.png'", "images[0]: the URI"},
        {"images/0/uri", "'a%00.png'", "zero byte"},
        {"bufferViews/0/byteOffset", "9999", "bufferViews[0]: the view is cut short"},
        {"bufferViews/0/byteStride", "4", "cannot lie 4 apart"},
        {"accessors/0/count", "2000000000", "accessors[0]: its data is cut short"},
        {"accessors/0/count", "1e12", "over the limit"},
        {"accessors/0/count", "-1", "not a whole number"},
        {"accessors/0/count", "3", "primitives[0]: index 3 is out of range"},
        {"accessors/1/count", "3", "\"NORMAL\" has 3 elements"},
        {"accessors/3/count", "5", "no whole number of triangles"},
        {"accessors/3", "{'componentType':5125,'type':'SCALAR','count':2e9}", "limit of 2048 MiB"},
        {"accessors/10/count", "1", "sparse index 1 is out of range"},
        {PRIMITIVE "/attributes/NORMAL", "2", "needs 3 components"},
        {PRIMITIVE "/material", "2", "\"material\" is out of range"},
        {"meshes/0/weights", "[1,2]", "meshes[0]: \"weights\" is not an array of 1"},
        {"materials/0/alphaMode", "'CLEAR'", "materials[0]: \"alphaMode\" cannot be"},
        {"samplers/0/wrapS", "7", "samplers[0]"},
        {"nodes/2/children", "[1]", "cycle"},
        {"nodes/0/children", "[0]", "cycle"},
        {"nodes/0/children", "[2]", "a child of nodes[0] too"},
        {"nodes/0/scale", "[1e39,1,1]", "too large"},
        {"skins/0/joints", "[1]", "nodes[0]: its mesh uses joint 1"},
        {"animations/0/samplers/1/interpolation", "'STEP'", "2 keys need 2 values"},
        {"animations/0/channels/1/target/node", "1", "no morph targets"},
        {"extensions/EXT_lights_image_based/lights/0/specularImageSize", "3", "power of two"}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        test_gltf gltf = test_gltf_everything();
        test_gltf_set(&gltf, cases[i][0], "%s", cases[i][1]);
        assert_refused(ul_parse_gltf, test_gltf_write(&gltf, "wrong.gltf"), cases[i][2]);
    }
}

#define MESHOPT(view) "bufferViews/" #view "/extensions/EXT_meshopt_compression/"
#define DRACO PRIMITIVE "/extensions/KHR_draco_mesh_compression/"

TEST(faulty_compression_is_refused_with_the_place_and_the_cause)
{
    static const char *const cases[][3] = {
        {MESHOPT(0) "byteLength", "20", "bufferViews[0]: its meshopt data is truncated"},
        {MESHOPT(0) "byteStride", "260", "cannot hold 4 elements of 260 bytes"},
        {MESHOPT(0) "filter", "'QUATERNION'", "filter QUATERNION cannot hold"},
        {MESHOPT(0) "count", "2e9", "limit of 2048 MiB"},
        {MESHOPT(0) "buffer", "1", "buffers[1] has no \"uri\""},
        {MESHOPT(3) "count", "5", "bufferViews[3]: meshopt's mode TRIANGLES"},
        {"bufferViews/0/byteLength", "40", "primitives[0]: its Draco data cannot be decoded"},
        {"bufferViews/0/byteLength", "8", "its Draco data has no header"},
        {DRACO "attributes/NORMAL", "7", "no attribute 7 for \"NORMAL\""},
        {DRACO "attributes/NORMAL", "1", "\"NORMAL\" needs 3 components"},
        {DRACO "bufferView", "1", "\"bufferView\" is out of range"}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        test_gltf gltf = test_gltf_square();
        if (strstr(cases[i][0], "meshopt"))
            test_gltf_pack_with_meshopt(&gltf, 0);
        else
            test_gltf_pack_with_draco(&gltf);
        test_gltf_set(&gltf, cases[i][0], "%s", cases[i][1]);
        assert_refused(ul_parse_gltf, test_gltf_write(&gltf, "wrong.gltf"), cases[i][2]);
    }
}

TEST(too_many_vertices_instances_or_unknown_extensions_are_refused)
{
    test_gltf gltf = test_gltf_square();
    test_gltf_pack_with_draco(&gltf);
    memcpy(gltf.bytes + 12, (uint8_t[]){0xff, 0xff, 0xff, 0x7f, 2}, 5); /* Vertices, triangles. */
    assert_refused(ul_parse_gltf, test_gltf_write(&gltf, "many.gltf"), "limit of 2048 MiB");

    gltf = test_gltf_square();
    test_gltf_set(&gltf, "accessors/4", "{'componentType':5126,'type':'VEC3','count':4000001}");
    test_gltf_set(&gltf, "nodes/0/extensions",
                  "{'EXT_mesh_gpu_instancing':{'attributes':{'SCALE':4}}}");
    assert_refused(ul_parse_gltf, test_gltf_write(&gltf, "many.gltf"), "limit of 4000000");

    gltf = test_gltf_square();
    test_gltf_set(&gltf, "extensionsUsed", "[]");
    for (int i = 0; i <= UL_MAX_IGNORED; i++)
        test_gltf_set(&gltf, "extensionsUsed/99", "'ACME_%d'", i);
    assert_refused(ul_parse_gltf, test_gltf_write(&gltf, "many.gltf"), "limit of 64");
}

static unlost_status say_location(TEST_UNUSED const ul_reader *from, const char *location,
                                  TEST_UNUSED void **data, TEST_UNUSED size_t *size,
                                  unlost_error *failure)
{
    return unlost_fail(failure, UNLOST_ERROR_IO, "<%s>", location);
}

TEST(a_reference_stays_beside_its_model)
{
    static const char model[] = "{\"asset\":{\"version\":\"2.0\"},"
                                "\"buffers\":[{\"byteLength\":1,\"uri\":\"a%20b c\"}]}";
    static const char *const cases[][2] = {
        {"m.gltf", "<./a b c>"},
        {"/m.gltf", "</a b c>"},
        {"https://models.test/x/m.gltf?from=/y/z", "<https://models.test/x/a%20b%20c>"},
        {"http://models.test?m", "<http://models.test/a%20b%20c>"}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        ul_reader own = {
            .location = cases[i][0], .error = &error, .budget = 4096, .fetch = say_location};
        assert_false(ul_parse(&own, ul_parse_gltf, (unlost_bytes){(uint8_t *)model, strlen(model)},
                              &(ul_gltf){0}));
        assert_contains(error.message, cases[i][1]);
        ul_reader_close(&own);
    }
}

#define TEXT_FILE(name, text) test_write(name, text, sizeof(text) - 1)

TEST(a_byte_order_mark_is_passed_over_and_utf_16_is_named)
{
    assert_true(parse(ul_parse_gltf,
                      TEXT_FILE("a.gltf", "\xef\xbb\xbf{\"asset\":{\"version\":\"2.0\"}}\r\n")));
    assert_refused(ul_parse_gltf, TEXT_FILE("a.gltf", "\xff\xfe{\0}\0"), "UTF-16");
}

TEST(radiance_files_may_be_flat_repeated_flipped_and_exposed)
{
    assert_true(parse(ul_parse_sky, TEXT_FILE("a.hdr", "#?RGBE\r\nEXPOSURE=2\r\n\r\n+Y 2 -X 3\r\n"
                                                       "\x80\x40\0\x81\1\1\1\2"
                                                       "\0\0\x80\x83\0\0\0\0\x80\0\0\x82")));
    const float expected[2][9] = {{1, 0, 0, 0, 0, 0, 0, 0, 2},
                                  {.5f, .25f, 0, .5f, .25f, 0, .5f, .25f, 0}};
    assert_memory_equal(result.sky.pixels, expected, sizeof expected);

    assert_refused(ul_parse_sky, TEXT_FILE("a.hdr", "#?\n\n-Y 9 +X 99999\n"), "limit of 16384");
    assert_refused(ul_parse_sky, TEXT_FILE("a.hdr", "#?\nFORMAT=32-bit_rle_xyze\n\n"), "xyze");
    assert_refused(ul_parse_sky, TEXT_FILE("a.hdr", "#?\n\n-Y 1 +X 8\n\2\2\0\x08\x89\1"), "a run");
    assert_refused(ul_parse_sky, TEXT_FILE("a.hdr", "P6"), "not a Radiance");
}

TEST(every_finite_half_makes_the_round_trip)
{
    for (uint16_t half = 0; half < 0x7c00; half++)
        assert_int_equal(ul_half_of_radiance(ul_radiance_of_half(half)), half);
    assert_true(ul_radiance_of_half(0x3c00) == 1 && ul_radiance_of_half(0x7e00) == 0);
    assert_int_equal(ul_half_of_radiance(1e30f), 0x7bff);
}

/* ---- Fuzzing ---- */

static const char *const seeds[] = {"seed.gltf",    "seed.glb",      "seed.hdr",
                                    "seed.env",     "seed.dds",      "seed10.dds",
                                    "meshopt0.glb", "meshopt1.gltf", "draco.glb"};

static void write_seeds(void)
{
    for (int i = 0; i < 2; i++) {
        test_gltf gltf = test_gltf_everything();
        test_gltf_write(&gltf, seeds[i]);
        test_write_dds(seeds[4 + i], i, 4 << i, (uint64_t[6]){1, 2, 3});
        gltf = test_gltf_square();
        test_gltf_pack_with_meshopt(&gltf, i);
        test_gltf_write(&gltf, seeds[6 + i]);
    }
    test_gltf packed = test_gltf_square();
    test_gltf_pack_with_draco(&packed);
    test_gltf_write(&packed, seeds[8]);
    test_write_hdr(seeds[2]);
    test_write_env(seeds[3], 1, (uint32_t[6]){0});

    const char *corpus = getenv("UNLOST_TEST_CORPUS");
    for (size_t i = 0; corpus && i < TEST_COUNT(seeds); i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%s", corpus, seeds[i]);
        const unlost_bytes seed = test_read(seeds[i]);
        test_write(path, seed.data, seed.size);
        free(seed.data);
    }
}

/* From memory of exactly that size, so that AddressSanitizer sees a read past the end. */
static void try_input(const uint8_t *bytes, size_t size)
{
    uint8_t *copy = malloc(size + !size);
    if (copy)
        LLVMFuzzerTestOneInput(memcpy(copy, bytes, size), size);
    free(copy);
}

TEST(no_truncated_file_is_accepted)
{
    write_seeds();
    for (size_t i = 0; i < TEST_COUNT(seeds); i++) {
        const unlost_bytes seed = test_read(seeds[i]);
        test_fuzz_accepted = 0;
        for (size_t size = 0; size < seed.size;
             size += size < 200 || size + 20 > seed.size ? 1 : 13)
            try_input(seed.data, size);
        assert_int_equal(test_fuzz_accepted, 0);
        try_input(seed.data, seed.size);
        assert_int_equal(test_fuzz_accepted, 1);
        free(seed.data);
    }
}

/* Mostly changes digits, which leaves JSON valid and so reaches the checks behind it. */
static void mutate(uint8_t *bytes, size_t size, uint32_t seed)
{
    uint32_t dice[3][3];
    test_fill(dice, sizeof dice, seed);
    for (uint32_t i = 0; i <= seed % 3; i++) {
        size_t at = dice[i][0] % (dice[i][1] % 8 ? size : 148);
        const bool in_tail = dice[i][1] % 8 > 5; /* Where a .glb has its compressed data. */
        const bool digit = !in_tail && dice[i][1] / 8 % 4;
        if (in_tail)
            at = size - 1 - at % 128;
        for (size_t skipped = 0; digit && skipped < 99 && !isdigit(bytes[at]); skipped++)
            at = (at + 1) % size;
        bytes[at] = digit && isdigit(bytes[at]) ? '0' + dice[i][2] % 10 : (uint8_t)dice[i][2];
    }
}

TEST(seeded_mutations_never_break_a_parser)
{
    enum {
        ROUNDS = 1000
    };
    write_seeds();
    for (size_t i = 0; i < TEST_COUNT(seeds); i++) {
        test_fuzz_accepted = 0;
        for (uint32_t round = 1; round <= ROUNDS; round++) {
            unlost_bytes seed = test_read(seeds[i]);
            if (seed.data[0] == '{' && round % 4)
                seed.size = LLVMFuzzerCustomMutator(seed.data, seed.size, seed.size, round);
            else
                mutate(seed.data, seed.size, round);
            try_input(seed.data, seed.size);
            free(seed.data);
        }
        assert_uint_in_range(test_fuzz_accepted, ROUNDS / 50, ROUNDS - ROUNDS / 50);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interleaved_normalised_and_sparse_accessors_are_unpacked),
        cmocka_unit_test(inconsistent_models_are_refused_with_the_place_and_the_cause),
        cmocka_unit_test(faulty_compression_is_refused_with_the_place_and_the_cause),
        cmocka_unit_test(too_many_vertices_instances_or_unknown_extensions_are_refused),
        cmocka_unit_test(a_reference_stays_beside_its_model),
        cmocka_unit_test(a_byte_order_mark_is_passed_over_and_utf_16_is_named),
        cmocka_unit_test(radiance_files_may_be_flat_repeated_flipped_and_exposed),
        cmocka_unit_test(every_finite_half_makes_the_round_trip),
        cmocka_unit_test(no_truncated_file_is_accepted),
        cmocka_unit_test(seeded_mutations_never_break_a_parser),
    };
    const int failures = cmocka_run_group_tests(tests, test_enter_scratch, test_leave_scratch);
    ul_reader_close(&reader);
    return failures;
}
