/* The memory and the file that hold saved bytes. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "child.h"
#include "layer/support/pages.h"
#include "layer/support/spill.h"

enum {
    KIB = 1 << 10,
    MIB = 1 << 20,
    SLOTS = 16
};

static bool can_punch_holes = true;

/* NOLINTBEGIN(bugprone-reserved-identifier, misc-use-internal-linkage): the linker's names. */
int __real_fallocate(int file, int mode, off_t offset, off_t size);
int __wrap_fallocate(int file, int mode, off_t offset, off_t size);
int __wrap_fallocate(int file, int mode, off_t offset, off_t size)
{
    errno = EOPNOTSUPP;
    return can_punch_holes ? __real_fallocate(file, mode, offset, size) : -1;
}
/* NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage) */

static uint32_t roll(uint32_t *seed, uint32_t sides)
{
    *seed = (*seed * 1664525) + 1013904223;
    return (*seed >> 8) % sides;
}

static bool is_all(const unsigned char *bytes, size_t size, unsigned char value)
{
    return bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0;
}

TEST(extents_read_as_zeros_and_reuse_space_with_or_without_holes)
{
    static unsigned char bytes[64 * KIB];
    for (int round = 0; round < 2; round++) {
        can_punch_holes = round == 0;
        ul_spill spill = {.folder = "."};
        uint64_t offsets[SLOTS] = {0};
        size_t sizes[SLOTS] = {0};
        struct stat file;
        uint32_t seed = 1;
        for (int step = 0; step < 1000; step++) {
            const uint32_t i = roll(&seed, SLOTS);
            if (sizes[i]) {
                assert_true(ul_spill_read(&spill, offsets[i], bytes, sizes[i]));
                assert_true(is_all(bytes, sizes[i], (unsigned char)(i + 1)));
                ul_spill_give_back(&spill, offsets[i], sizes[i]);
            }
            sizes[i] = 1 + roll(&seed, sizeof bytes);
            assert_true(ul_spill_take(&spill, sizes[i], &offsets[i]));
            assert_true(ul_spill_read(&spill, offsets[i], bytes, sizes[i]));
            assert_true(is_all(bytes, sizes[i], 0));
            memset(bytes, (int)i + 1, sizes[i]);
            assert_true(ul_spill_write(&spill, offsets[i], bytes, sizes[i]));
        }
        assert_int_equal(fstat(spill.file, &file), 0);
        assert_uint_in_range(file.st_size, 1, SLOTS * sizeof bytes);

        for (int i = 0; i < SLOTS; i++)
            ul_spill_give_back(&spill, offsets[i], sizes[i]);
        assert_int_equal(fstat(spill.file, &file), 0);
        assert_int_equal(file.st_size, 0);
        ul_spill_close(&spill);
    }
    can_punch_holes = true;
}

static ul_spill inherited = {.folder = "."};

static int use_inherited_file(void)
{
    uint64_t offset = 0;
    ul_spill_give_back(&inherited, 0, 4);
    const bool refused =
        !ul_spill_write(&inherited, 0, "mine", 4) && !ul_spill_take(&inherited, 4, &offset);
    ul_spill_close(&inherited);
    return !refused;
}

TEST(a_forked_child_cannot_change_the_file)
{
    uint64_t offset = 1;
    char text[5] = "";
    assert_true(ul_spill_take(&inherited, 4, &offset));
    assert_true(ul_spill_write(&inherited, offset, "kept", 4));
    in_child(use_inherited_file);
    assert_true(ul_spill_read(&inherited, offset, text, 4));
    assert_string_equal(text, "kept");
    ul_spill_close(&inherited);
}

static int spill_with_streams_closed(void)
{
    ul_spill spill = {.folder = "."};
    uint64_t offset = 0;
    for (int stream = 0; stream < 3; stream++)
        close(stream);
    if (!ul_spill_take(&spill, 4, &offset))
        return 1;
    return spill.file < 3 || fcntl(spill.file, F_GETFD) != FD_CLOEXEC ? 2 : fcntl(0, F_GETFD) >= 0;
}

TEST(the_file_is_never_a_standard_stream)
{
    in_child(spill_with_streams_closed);
}

static bool is_in_ram(const struct statfs *about)
{
    return about->f_type == TMPFS_MAGIC;
}

static int spill_with_tmpdir_in_ram(void)
{
    struct statfs about;
    if (statfs("/dev/shm", &about) != 0 || !is_in_ram(&about) || access("/dev/shm", W_OK) != 0 ||
        statfs(".", &about) != 0 || is_in_ram(&about))
        return TEST_SKIPPED;
    ul_spill usual = {.folder = ""};
    ul_spill named = {.folder = "/dev/shm"};
    uint64_t offset = 0;
    setenv("TMPDIR", "/dev/shm", 1);
    setenv("XDG_CACHE_HOME", ".", 1);
    if (!ul_spill_take(&usual, 4, &offset) || fstatfs(usual.file, &about) != 0 || is_in_ram(&about))
        return 1;
    if (!ul_spill_take(&named, 4, &offset) || fstatfs(named.file, &about) != 0 ||
        !is_in_ram(&about))
        return 2;
    ul_spill_close(&usual);
    setenv("TMPDIR", ".", 1);
    return ul_spill_take(&usual, 4, &offset) && strcmp(usual.chosen, ".") == 0 ? 0 : 3;
}

TEST(a_folder_in_ram_is_used_only_if_it_is_named)
{
    in_child(spill_with_tmpdir_in_ram);
}

/* Returns 0, or which check failed. */
static int churn_pages(void)
{
    ul_pages pages = {0};
    unsigned char *blocks[SLOTS] = {0};
    size_t sizes[SLOTS] = {0};
    uint32_t seed = 1;
    for (int step = 0; step < 200; step++) {
        const uint32_t i = roll(&seed, SLOTS);
        if (blocks[i] && !is_all(blocks[i], sizes[i], (unsigned char)(i + 1)))
            return 1;
        if (blocks[i])
            ul_pages_give_back(&pages, blocks[i], sizes[i]);
        sizes[i] = 1 + roll(&seed, 256 * KIB);
        blocks[i] = ul_pages_take(&pages, sizes[i]);
        if (!blocks[i] || !is_all(blocks[i], sizes[i], 0) || pages.mapped > 4 * MIB)
            return 2;
        memset(blocks[i], (int)i + 1, sizes[i]);
    }
    for (int i = 0; i < SLOTS; i++)
        ul_pages_give_back(&pages, blocks[i], sizes[i]);
    const uint64_t left = pages.mapped;
    ul_pages_close(&pages);
    return left ? 3 : 0;
}

static int churn_locked_pages(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur < 8 * MIB ||
        mlockall(MCL_FUTURE) != 0)
        return TEST_SKIPPED;
    return churn_pages();
}

TEST(pages_are_zeroed_and_mapped_only_as_they_are_needed)
{
    assert_int_equal(churn_pages(), 0);
}

TEST(locked_pages_are_too)
{
    in_child(churn_locked_pages);
}

static int take_pages_under_a_limit(void)
{
    char text[64] = "";
    const int file = open("/proc/self/statm", O_RDONLY);
    if (file < 0 || read(file, text, sizeof text - 1) <= 0)
        return TEST_SKIPPED;
    const rlim_t used = strtoull(text, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);
    const rlim_t limit = 2 * (used + (64 * MIB));
    if (setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) != 0)
        return TEST_SKIPPED;
    ul_pages pages = {0};
    while (ul_pages_take(&pages, MIB))
        continue;
    return pages.mapped < 32 * MIB || pages.mapped > 64 * MIB;
}

TEST(half_of_a_limited_address_space_is_left_to_the_program)
{
    in_child(take_pages_under_a_limit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extents_read_as_zeros_and_reuse_space_with_or_without_holes),
        cmocka_unit_test(a_forked_child_cannot_change_the_file),
        cmocka_unit_test(the_file_is_never_a_standard_stream),
        cmocka_unit_test(a_folder_in_ram_is_used_only_if_it_is_named),
        cmocka_unit_test(pages_are_zeroed_and_mapped_only_as_they_are_needed),
        cmocka_unit_test(locked_pages_are_too),
        cmocka_unit_test(half_of_a_limited_address_space_is_left_to_the_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
