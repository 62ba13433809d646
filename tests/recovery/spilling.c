/* Past the memory budget, what the layer holds moves to a private file. */
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/harness.h"

enum {
    BUDGET = 256 << 10,
    LARGE = 4 * BUDGET,
    LARGE_SIDE = 512
};

static char folder[32];

static void spill_to_a_new_folder(void)
{
    snprintf(folder, sizeof folder, "spill-XXXXXX");
    assert_non_null(mkdtemp(folder));
    set("SPILL_DIR", folder);
    set("MEMORY_BUDGET", "262144");
}

/* Counts the open files in the folder, each of which must be private and have no name. */
static unsigned count_spill_files(void)
{
    unsigned count = 0;
    glob_t open_files;
    assert_int_equal(glob("/proc/self/fd/*", 0, NULL, &open_files), 0);
    for (size_t i = 0; i < open_files.gl_pathc; i++) {
        char target[PATH_MAX] = "";
        if (readlink(open_files.gl_pathv[i], target, sizeof target - 1) < 0 ||
            !strstr(target, folder))
            continue;
        struct stat file;
        assert_int_equal(stat(open_files.gl_pathv[i], &file), 0);
        assert_int_equal(file.st_nlink, 0);
        assert_int_equal(file.st_mode & (S_IRWXG | S_IRWXO), 0);
        count++;
    }
    globfree(&open_files);
    return count;
}

static void assert_within_budget(void)
{
    const unlost_counters now = counters();
    assert_true(now.spilled_bytes > 0);
    assert_true(now.saved_bytes + now.journal_bytes <= now.spilled_bytes + BUDGET + (BUDGET / 4));
}

static void begin_large(const program *what, uint32_t side, uint32_t steps)
{
    test_gpu_open(&gpu, NULL);
    running = (job){.program = what, .gpu = &gpu, .side = side};
    job_start(&running);
    advance(steps);
}

static void recover_and_remove_folder(void)
{
    lose_and_poll();
    advance(2);
    end_recovered(1);
    assert_int_equal(rmdir(folder), 0);
}

TEST(nothing_is_spilled_within_the_budget)
{
    spill_to_a_new_folder();
    begin(&simulation, 4);
    assert_int_equal(counters().spilled_bytes, 0);
    assert_int_equal(count_spill_files(), 0);
    recover_and_remove_folder();
}

TEST(uploads_come_back_from_a_private_file_that_has_no_name)
{
    spill_to_a_new_folder();
    begin(&simulation, 2);
    WGPUBuffer buffers[3];
    for (uint32_t i = 0; i < TEST_COUNT(buffers); i++)
        buffers[i] = uploaded_buffer(WGPUBufferUsage_CopySrc, LARGE, i);
    assert_within_budget();
    assert_true(count_spill_files() > 0);
    assert_int_equal(rmdir(folder), 0);

    lose_and_poll();
    for (uint32_t i = 0; i < TEST_COUNT(buffers); i++) {
        assert_holds(buffers[i], LARGE, i);
        wgpuBufferRelease(buffers[i]);
    }
    end_recovered(1);
}

TEST(checkpoints_come_back_from_the_file)
{
    spill_to_a_new_folder();
    always_checkpoint();
    begin_large(&simulation, LARGE_SIDE, 6);
    assert_true(counters().checkpoints > 0);
    assert_within_budget();
    recover_and_remove_folder();
}

TEST(the_journal_comes_back_from_the_file)
{
    spill_to_a_new_folder();
    never_checkpoint();
    begin_large(&streaming, LARGE_SIDE / 4, 16);
    assert_within_budget();
    recover_and_remove_folder();
}

TEST(released_data_gives_its_room_in_the_file_back)
{
    spill_to_a_new_folder();
    begin(&simulation, 2);
    for (uint32_t i = 0; i < 20; i++) {
        WGPUBuffer buffer = uploaded_buffer(WGPUBufferUsage_CopySrc, LARGE, i);
        assert_uint_in_range(counters().spilled_bytes, 1, 3 * LARGE);
        wgpuBufferRelease(buffer);
    }
    recover_and_remove_folder();
}

TEST(when_spilling_fails_the_program_goes_on_is_told_once_and_a_loss_fails_by_name)
{
    spill_to_a_new_folder();
    begin(&simulation, 2);
    assert_int_equal(rmdir(folder), 0);

    test_capture_begin();
    WGPUBuffer buffers[3];
    for (uint32_t i = 0; i < TEST_COUNT(buffers); i++) {
        buffers[i] = uploaded_buffer(WGPUBufferUsage_CopySrc, LARGE, i);
        advance(2);
    }
    for (uint32_t i = 0; i < TEST_COUNT(buffers); i++)
        assert_holds(buffers[i], LARGE, i);
    assert_int_equal(test_occurrences(test_capture_end(), folder), 1);
    assert_int_equal(gpu.lost_calls, 0);
    assert_uint_in_range(counters().saved_bytes + counters().journal_bytes, 0, LARGE + BUDGET);

    lose_and_poll();
    for (uint32_t i = 0; i < TEST_COUNT(buffers); i++)
        wgpuBufferRelease(buffers[i]);
    end_given_up(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(nothing_is_spilled_within_the_budget),
        CASE(uploads_come_back_from_a_private_file_that_has_no_name),
        CASE(checkpoints_come_back_from_the_file),
        CASE(the_journal_comes_back_from_the_file),
        CASE(released_data_gives_its_room_in_the_file_back),
        CASE(when_spilling_fails_the_program_goes_on_is_told_once_and_a_loss_fails_by_name),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
