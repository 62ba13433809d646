/* Programs that return from main with a live engine. Each is this one, run again with its name. */
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine/painter.h"
#include "support/faults.h"
#include "support/gpu.h"

enum {
    STILL_AT_WORK = 3,
    CALLED_BACK = 4
};

static test_stage stage;
static painter painted;
static witness heard;
static test_answer work_done;

/* Registered last, as a driver's destructors are, so it is the first of them to run. */
static void check_at_exit(void)
{
    if (!work_done.calls || unlost_get_state(stage.device) == UNLOST_LOST)
        _exit(STILL_AT_WORK);
    if (heard.lost + heard.recovered + heard.failed)
        _exit(CALLED_BACK);
}

static void destroy_at_exit(void)
{
    painter_close(&painted);
    unlost_engine_destroy(stage.engine);
}

static int leave_engine_alive(const char *how)
{
    test_overlook_leaks(true);
    stage = test_stage_open(1024, 1024, NULL);
    witness_enable(&heard, stage.engine, UNLOST_KIND_SPRITE);
    painter_open(&painted, stage.surface, UNLOST_KIND_SPRITE, NULL);
    if (strcmp(how, "lost") == 0)
        test_faults("submit=1");
    unlost_engine_render(stage.engine, NULL);
    test_work_done(&(test_gpu){.queue = unlost_engine_queue(stage.engine)}, &work_done);
    if (strcmp(how, "lost unnoticed") == 0)
        test_lose_now();
    if (strcmp(how, "destroyed later") == 0)
        return atexit(destroy_at_exit);
    return atexit(check_at_exit);
}

TEST(the_gpu_is_idle_before_any_exit_handler_runs_and_no_handle_is_called)
{
    char *const ways[] = {"drawing", "lost", "lost unnoticed", "destroyed later"};
    for (size_t i = 0; i < TEST_COUNT(ways); i++) {
        pid_t child;
        int status;
        char *const words[] = {"engine_exit", ways[i], NULL};
        assert_int_equal(posix_spawn(&child, "/proc/self/exe", NULL, NULL, words, environ), 0);
        assert_int_equal(waitpid(child, &status, 0), child);
        if (status != 0)
            fail_msg("%s: the wait status is 0x%x", ways[i], status);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return leave_engine_alive(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gpu_is_idle_before_any_exit_handler_runs_and_no_handle_is_called),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
