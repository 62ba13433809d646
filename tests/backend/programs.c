/* What real programs were seen to do, reduced. */
#include "harness/harness.h"

enum {
    RESETS = 6
};

/* wgpu-py polls its default device from a thread, also while only other devices have work. */
TEST(a_device_that_submits_nothing_outlives_any_number_of_resets)
{
    begin(&simulation, 2);
    for (int i = 0; i < RESETS; i++) {
        lose_and_poll();
        wgpuDevicePoll(gpu.device, false, NULL);
    }
    advance(1);
    end_recovered(RESETS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_device_that_submits_nothing_outlives_any_number_of_resets),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
