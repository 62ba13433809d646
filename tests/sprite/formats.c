/* Seeded mutations of each form of sheet, through the fuzzer's entry point. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "sprite/fuzz.h"
#include "support/test.h"

#define FRAME(x)                                                                                   \
    "\"frame\":{\"x\":" #x ",\"y\":2,\"w\":3,\"h\":4},\"rotated\":true,\"trimmed\":true,"          \
    "\"spriteSourceSize\":{\"x\":1,\"y\":1},\"sourceSize\":{\"w\":8,\"h\":8}"
#define SEED(text) {text, sizeof(text) - sizeof *(text)}

enum {
    ROUNDS = 4000
};

static const struct seed {
    const void *bytes;
    size_t size;
} seeds[] = {
    SEED("{\"frames\":{\"a\":{" FRAME(1) ",\"triangles\":[]},\"b\":{" FRAME(
        10) "}},\"meta\":{\"image\":\"a.png\"}}"),
    SEED("\ufeff{\"frames\":[{\"filename\":\"a\"," FRAME(1) "},{" FRAME(20) "}]}"),
    SEED("{\"textures\":[{\"image\":\"a.png\",\"frames\":[{" FRAME(1) "}]}]}"),
    SEED(u"\ufeff{\"frames\":[{" FRAME(1) "}]}"),
    SEED("<?xml version='1.0' encoding='windows-1252'?><TextureAtlas imagePath='a.png'>"
         "<SubTexture name='\xe8' x='10' y='2.0' width='3' height='4' rotated='true' frameX='-1' "
         "frameY='-1' frameWidth='8' frameHeight='8'/></TextureAtlas>"),
};

static void keep_for_the_fuzzer(size_t index)
{
    const char *folder = getenv("UNLOST_TEST_CORPUS");
    if (!folder)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/sheet-%zu", folder, index);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fwrite(seeds[index].bytes, 1, seeds[index].size, file);
    fclose(file);
}

static void try_mutation(const struct seed *seed, unsigned *random)
{
    static const char likely[] = "0123456789-.e\"'{}[]<>,:";
    const size_t size = rand_r(random) % 8 ? seed->size : 1 + (size_t)rand_r(random) % seed->size;
    uint8_t *bytes = memcpy(malloc(size), seed->bytes, size);
    for (int changes = 1 + rand_r(random) % 2; changes > 0; changes--) {
        const size_t roll = (size_t)rand_r(random) / 16;
        bytes[(size_t)rand_r(random) % size] =
            (uint8_t)(roll % 4 ? (size_t)likely[roll / 4 % (sizeof likely - 1)] : roll / 4);
    }
    LLVMFuzzerTestOneInput(bytes, size);
    free(bytes);
}

TEST(a_damaged_sheet_is_read_within_bounds_or_refused_by_name)
{
    unsigned random = 1;
    for (size_t i = 0; i < TEST_COUNT(seeds); i++) {
        keep_for_the_fuzzer(i);
        test_fuzz_accepted = 0;
        LLVMFuzzerTestOneInput(seeds[i].bytes, seeds[i].size);
        assert_int_equal(test_fuzz_accepted, 1);
        for (int round = 0; round < ROUNDS; round++)
            try_mutation(&seeds[i], &random);
        assert_uint_in_range(test_fuzz_accepted, 10, ROUNDS / 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_damaged_sheet_is_read_within_bounds_or_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
