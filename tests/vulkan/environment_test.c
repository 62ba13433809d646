/* What a child process gets from the environment. The child is this program with an argument. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "raw.h"

/* Makes a submission for each letter of `plan`, `p` as the program and `o` as the layer's own, and
 * opens a new device after each loss. Prints `.` for one that ran and `X` for one that was lost. */
static int run_as_child(const char *plan)
{
    char outcome[64] = "";
    raw_gpu gpu = raw_open(RAW_WGPU);
    for (size_t i = 0; plan[i] && i < sizeof outcome - 1; i++) {
        test_injector()->set_own_work(plan[i] == 'o');
        outcome[i] = raw_submit(&gpu) == VK_ERROR_DEVICE_LOST ? 'X' : '.';
        if (outcome[i] == 'X') {
            raw_close(&gpu);
            gpu = raw_open(RAW_WGPU);
        }
    }
    raw_close(&gpu);
    fprintf(stderr, "[%s]\n", outcome);
    return 0;
}

static int run_guarded(void)
{
    ul_watch *watch = NULL;
    raw_gpu gpu = raw_open_guarded(&watch);
    for (int i = 0; i < 2; i++)
        assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
    raw_close(&gpu);
    fprintf(stderr, "[%s]\n", watch->lost_in);
    test_guard()->release(watch);
    return 0;
}

/* Returns what the child wrote to stderr. */
static const char *child_with(const char *variable, const char *value, char *plan)
{
    char *arguments[] = {"child", plan, NULL};
    pid_t child = 0;
    int status = -1;
    setenv(variable, value, 1);
    test_capture_begin();
    if (posix_spawn(&child, "/proc/self/exe", NULL, NULL, arguments, environ) == 0)
        waitpid(child, &status, 0);
    const char *said = test_capture_end();
    unsetenv(variable);
    assert_int_equal(status, 0);
    return said;
}

TEST(the_guard_is_inert_in_the_child_of_an_armed_process)
{
    test_guard()->arm();
    const char *said = child_with("UNLOST_FAULTS", "submit=2", "ppp");
    assert_null(test_guard()->disarm());
    assert_string_equal(said, "[.X.]\n");
}

/* Such a loader is one that does not see the variable. */
TEST(a_loader_without_vk_add_layer_path_finds_the_layers)
{
    setenv("UNLOST_FAULTS", "submit=2", 1);
    assert_string_equal(child_with("VK_ADD_LAYER_PATH", "/nowhere", "ppp"), "[.X.]\n");
    assert_string_equal(child_with("UNLOST_FAULTS", "submit=2", "guarded"), "[vkQueueSubmit]\n");

    unsetenv("XDG_CONFIG_DIRS");
    enable_layers();
    enable_layers();
    assert_string_equal(getenv("XDG_CONFIG_DIRS"),
                        "/etc/xdg:" TEST_PRIVATE_DIR "/guard:" TEST_PRIVATE_DIR "/injector");
}

TEST(only_the_programs_submissions_count_for_lose_at_and_lose_every)
{
    assert_string_equal(child_with("UNLOST_LOSE_AT", "2,3", "poopopp"), "[...X.X.]\n");
    assert_string_equal(child_with("UNLOST_LOSE_EVERY", "2", "popopop"), "[..X...X]\n");
    assert_string_equal(child_with("UNLOST_FAULTS", "submit=2", "pop"), "[.X.]\n");
}

TEST(the_log_names_each_loss_and_ends_with_the_totals)
{
    const char *said = child_with("UNLOST_FAULTS", "submit=2 log=1", "ppp");
    assert_contains(said, "unlost-injector: lost at submit=2\n");
    assert_contains(said, "unlost-injector: totals losses=1 announced_losses=1 calls=4 submits=3 ");
    assert_contains(said, " live_devices=0 live_allocations=0 live_bytes=0\n");
}

TEST(a_bad_value_gets_one_line_and_nothing_is_injected)
{
    static const char *const bad[][2] = {
        {"UNLOST_FAULTS", "submit=1 wait=soon"},
        {"UNLOST_LOSE_AT", "1,\n2"},
        {"UNLOST_LOSE_EVERY", "0"},
    };
    for (size_t i = 0; i < TEST_COUNT(bad); i++) {
        const char *said = child_with(bad[i][0], bad[i][1], "pp");
        assert_contains(said, bad[i][0]);
        assert_contains(said, "[..]");
        assert_int_equal(test_occurrences(said, "\n"), 2);
    }
}

int main(int count, char **arguments)
{
    if (count > 1)
        return strcmp(arguments[1], "guarded") == 0 ? run_guarded() : run_as_child(arguments[1]);
    const struct CMUnitTest tests[] = {
        CASE(the_guard_is_inert_in_the_child_of_an_armed_process),
        CASE(a_loader_without_vk_add_layer_path_finds_the_layers),
        CASE(only_the_programs_submissions_count_for_lose_at_and_lose_every),
        CASE(the_log_names_each_loss_and_ends_with_the_totals),
        CASE(a_bad_value_gets_one_line_and_nothing_is_injected),
    };
    enable_layers();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
