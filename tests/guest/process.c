/* The limits of the process, and its standard error. */
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "child.h"
#include "common/memory_limit.h"
#include "common/notice.h"
#include "common/units.h"

static void put(const char *path, const char *text)
{
    char folder[64];
    for (const char *end = path; (end = strchr(end, '/')); end++) {
        snprintf(folder, sizeof folder, "%.*s", (int)(end - path), path);
        mkdir(folder, S_IRWXU);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static uint64_t limit_of(const char *membership)
{
    put("cgroup", membership);
    return ul_cgroup_limit("cgroup", "fs");
}

static int remove_one(const char *path, TEST_UNUSED const struct stat *about, TEST_UNUSED int kind,
                      TEST_UNUSED struct FTW *place)
{
    return remove(path);
}

TEST(the_tightest_cgroup_along_the_path_sets_the_limit)
{
    char folder[] = "cgroups-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    assert_uint_equal(ul_cgroup_limit("cgroup", "fs"), UINT64_MAX);

    put("fs/slice/job/memory.max", "max\n");
    assert_uint_equal(limit_of("0::/slice/job\n"), UINT64_MAX);
    put("fs/slice/memory.max", "5000\n");
    assert_uint_equal(limit_of("0::/slice/job\n"), 5000);
    put("fs/slice/job/memory.high", "4000\n");
    assert_uint_equal(limit_of("0::/slice/job\n"), 4000);
    assert_uint_equal(limit_of("0::/slices\nnonsense\n\n"), UINT64_MAX);

    put("fs/memory/memory.limit_in_bytes", "3000\n");
    assert_uint_equal(limit_of("5:cpu:/slice\n4:memory:/unseen/container\n0::/\n"), 3000);
    put("fs/memory.max", "2000\n");
    assert_uint_equal(limit_of("0::/"), 2000);

    assert_int_equal(chdir(".."), 0);
    assert_int_equal(nftw(folder, remove_one, 8, FTW_DEPTH), 0);
}

static int take_a_share_under_a_limit(void)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    return TEST_SKIPPED; /* They need terabytes of address space. */
#endif
    uint64_t bytes = 0;
    const rlim_t limit = 100 << 20;
    return setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) != 0 ||
           !ul_parse_size("25%", &bytes) || bytes != 25 << 20;
}

TEST(a_share_of_memory_follows_the_limit_on_address_space)
{
    in_child(take_a_share_under_a_limit);
}

static bool sigpipe_is(int (*get)(sigset_t *))
{
    sigset_t set;
    return get(&set) == 0 && sigismember(&set, SIGPIPE);
}

static int get_blocked(sigset_t *set)
{
    return sigprocmask(SIG_BLOCK, NULL, set);
}

static int tell_a_broken_pipe(void)
{
    int ends[2];
    if (pipe(ends) != 0 || dup2(ends[1], STDERR_FILENO) < 0 || close(ends[0]) != 0)
        return 1;
    signal(SIGPIPE, SIG_DFL);
    ul_notice("nobody reads this");
    if (sigpipe_is(get_blocked) || sigpipe_is(sigpending))
        return 2;

    /* One that the program itself has pending is not taken from it. */
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGPIPE);
    sigprocmask(SIG_BLOCK, &set, NULL);
    raise(SIGPIPE);
    ul_notice("nor this");
    return sigpipe_is(get_blocked) && sigpipe_is(sigpending) ? 0 : 3;
}

TEST(a_notice_raises_no_signal)
{
    in_child(tell_a_broken_pipe);
}

static int tell_a_closed_stream(void)
{
    const int file = memfd_create("a driver's memory", 0);
    if (file < 0 || dup3(file, STDERR_FILENO, O_CLOEXEC) < 0)
        return 1;
    ul_notice("this would spoil it");
    if (lseek(file, 0, SEEK_END) != 0 || dup2(file, STDERR_FILENO) < 0)
        return 2;
    ul_notice("this is redirected");
    return lseek(file, 0, SEEK_END) > 0 ? 0 : 3;
}

TEST(a_notice_stays_out_of_a_file_that_took_the_streams_number)
{
    in_child(tell_a_closed_stream);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_cgroup_along_the_path_sets_the_limit),
        cmocka_unit_test(a_share_of_memory_follows_the_limit_on_address_space),
        cmocka_unit_test(a_notice_raises_no_signal),
        cmocka_unit_test(a_notice_stays_out_of_a_file_that_took_the_streams_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
