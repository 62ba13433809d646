/* Any thread may meet a loss while others encode, submit and poll. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "harness/harness.h"

enum {
    WORKERS = 4,
    STEPS = 12
};

static const program *const programs[WORKERS] = {&simulation, &painting, &streaming, &staging};

static job jobs[WORKERS];
static pthread_barrier_t halfway;

static pthread_t spawn(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, function, argument), 0);
    return thread;
}

/* Waits twice in the middle, so that the main thread can act in between. */
static void *work(void *data)
{
    job *own = data;
    job_start(own);
    job_run(own, STEPS / 2);
    pthread_barrier_wait(&halfway);
    pthread_barrier_wait(&halfway);
    job_run(own, STEPS / 2);
    job_finish(own);
    return NULL;
}

static void run_workers(void (*in_the_middle)(void))
{
    pthread_t threads[WORKERS];
    pthread_barrier_init(&halfway, NULL, WORKERS + 1);
    for (size_t i = 0; i < WORKERS; i++)
        threads[i] = spawn(work, &jobs[i]);
    pthread_barrier_wait(&halfway);
    in_the_middle();
    pthread_barrier_wait(&halfway);
    for (size_t i = 0; i < WORKERS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&halfway);
}

static void share_one_device(void)
{
    test_gpu_open(&gpu, NULL);
    for (size_t i = 0; i < WORKERS; i++)
        jobs[i] = (job){.program = programs[i], .gpu = &gpu};
}

static void assert_right(const job *finished, bool whole)
{
    const output expected = bare_output(finished);
    const char *problem = difference(&finished->output, &expected, whole);
    if (problem)
        fail_msg("%s: %s", finished->program->name, problem);
}

static void assert_all_right(bool whole)
{
    for (size_t i = 0; i < WORKERS; i++)
        assert_right(&jobs[i], whole);
}

static void lose_unnoticed(void)
{
    test_injector()->lose_now();
}

TEST(workers_that_all_meet_one_loss_share_one_recovery)
{
    share_one_device();
    run_workers(lose_unnoticed);
    assert_int_equal(injected().device_requests, 2);
    assert_int_equal(end_recovered(1).losses, 1);
    assert_all_right(true);
}

static atomic_bool polling;

static void *poll_all_the_time(TEST_UNUSED void *unused)
{
    while (polling) {
        wgpuDevicePoll(gpu.device, false, NULL);
        counters();
        sched_yield();
    }
    return NULL;
}

static void do_nothing(void)
{
}

static void sweep_with_a_polling_thread(const char *more_faults)
{
    output expected[WORKERS];
    for (size_t i = 0; i < WORKERS; i++)
        expected[i] = bare_output(&(job){.program = programs[i], .steps = STEPS});

    for (unsigned submit = 1; submit <= WORKERS * STEPS; submit += 3 * test_stride()) {
        test_faults("submit=%u %s", submit, more_faults);
        share_one_device();
        polling = true;
        const pthread_t poller = spawn(poll_all_the_time, NULL);
        run_workers(do_nothing);
        polling = false;
        pthread_join(poller, NULL);
        end_recovered(1);
        for (size_t i = 0; i < WORKERS; i++) {
            const char *problem = difference(&jobs[i].output, &expected[i], true);
            if (problem)
                fail_msg("submit=%u, %s: %s", submit, programs[i]->name, problem);
        }
    }
}

TEST(replay_survives_a_loss_among_workers_and_a_polling_thread)
{
    never_checkpoint();
    sweep_with_a_polling_thread("");
}

TEST(checkpoints_survive_a_late_loss_among_workers_and_a_polling_thread)
{
    always_checkpoint();
    sweep_with_a_polling_thread("late=5");
}

static void lose_for_good(void)
{
    test_faults("refuse=always");
    lose_unnoticed();
}

TEST(workers_share_one_report_when_no_device_comes)
{
    set("ATTEMPTS", "2");
    set("RETRY_DELAY", "1");
    share_one_device();
    run_workers(lose_for_good);
    assert_uint_in_range(injected().device_requests, 2, 3);
    end_given_up("");
    assert_all_right(false);
}

static void *work_through_a_loss(TEST_UNUSED void *unused)
{
    WGPUBuffer buffer = computed_buffer(64, 1);
    lose_and_poll();
    assert_holds(buffer, 64, 1);
    wgpuBufferRelease(buffer);
    return NULL;
}

/* Would never return if the layer held a lock around the callback. */
static void wait_for_another_thread(test_answer *answer)
{
    pthread_join(spawn(work_through_a_loss, NULL), NULL);
    answer->calls++;
}

static void on_mapped(TEST_UNUSED WGPUMapAsyncStatus status, TEST_UNUSED WGPUStringView message,
                      void *answer, TEST_UNUSED void *unused)
{
    wait_for_another_thread(answer);
}

static void on_done(TEST_WORK_DONE_PARAMETERS(status, answer, unused))
{
    wait_for_another_thread(answer);
}

static void on_error(TEST_UNUSED const WGPUDevice *device, TEST_UNUSED WGPUErrorType type,
                     TEST_UNUSED WGPUStringView message, void *answer, TEST_UNUSED void *unused)
{
    wait_for_another_thread(answer);
}

TEST(a_callback_may_wait_for_a_thread_that_recovers)
{
    test_answer answers[3] = {0};
    test_gpu_open(
        &gpu, &(WGPUDeviceDescriptor){
                  .uncapturedErrorCallbackInfo = {.callback = on_error, .userdata1 = &answers[0]}});
    wgpuBufferRelease(test_buffer(&gpu, WGPUBufferUsage_None, 4, NULL));

    WGPUBuffer download = download_buffer(64, 2);
    wgpuBufferMapAsync(download, WGPUMapMode_Read, 0, 64,
                       (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                   .callback = on_mapped,
                                                   .userdata1 = &answers[1]});
    test_await(&gpu, &answers[1]);
    assert_true(mapping_holds(download, 64, 2));
    wgpuBufferRelease(download);

    wgpuQueueOnSubmittedWorkDone(
        gpu.queue, (WGPUQueueWorkDoneCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                   .callback = on_done,
                                                   .userdata1 = &answers[2]});
    test_await(&gpu, &answers[2]);
    end_recovered(3);
    for (size_t i = 0; i < TEST_COUNT(answers); i++)
        assert_int_equal(answers[i].calls, 1);
}

static test_gpu devices[WORKERS];

static void open_several_devices(WGPUInstance shared)
{
    for (size_t i = 0; i < WORKERS; i++) {
        if (shared)
            wgpuInstanceAddRef(shared);
        assert_true(test_gpu_open_on(&devices[i], shared ? shared : test_instance(NULL), NULL));
        jobs[i] = (job){.program = programs[i], .gpu = &devices[i]};
    }
}

static void close_recovered_devices(size_t first)
{
    for (size_t i = first; i < WORKERS; i++) {
        assert_int_equal(devices[i].lost_calls + devices[i].errors, 0);
        assert_int_equal(unlost_get_counters(devices[i].device).recoveries, 1);
        test_gpu_close(&devices[i]);
    }
    for (size_t i = first; i < WORKERS; i++)
        assert_right(&jobs[i], true);
}

TEST(devices_of_separate_instances_recover_at_the_same_time)
{
    open_several_devices(NULL);
    run_workers(lose_unnoticed);
    close_recovered_devices(0);
}

TEST(devices_of_one_instance_recover_at_the_same_time)
{
    WGPUInstance instance = test_instance(NULL);
    open_several_devices(instance);
    wgpuInstanceRelease(instance);
    run_workers(lose_unnoticed);
    close_recovered_devices(0);
}

static void lose_all_and_destroy_the_first(void)
{
    lose_unnoticed();
    wgpuDeviceDestroy(devices[0].device);
}

TEST(a_destroyed_device_does_not_hold_the_others_back)
{
    open_several_devices(NULL);
    run_workers(lose_all_and_destroy_the_first);
    assert_int_equal(devices[0].lost_calls, 1);
    assert_int_equal(devices[0].lost_reason, WGPUDeviceLostReason_Destroyed);
    test_gpu_close(&devices[0]);
    close_recovered_devices(1);
}

TEST(a_destroy_during_a_recovery_is_not_undone)
{
    set("RETRY_DELAY", "50");
    begin(&simulation, 2);
    test_faults("refuse=4");
    lose_and_destroy_once_refused();
    job_finish(&running);
    assert_false(running.output.parts[0].arrived);
    assert_int_equal(gpu.lost_calls, 1);
    assert_int_equal(gpu.lost_reason, WGPUDeviceLostReason_Destroyed);
    test_gpu_close(&gpu);
}

enum {
    PIPELINES = 4,
    BUFFERS = 40,
    BUFFER_WORDS = 64
};

static WGPUComputePipeline adding_pipeline(uint32_t addend)
{
    char wgsl[256];
    snprintf(wgsl, sizeof wgsl,
             "@group(0) @binding(0) var<storage, read_write> words: array<u32>;\n"
             "@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {\n"
             "    words[i] += %uu;\n"
             "}\n",
             addend);
    return test_compute_pipeline(&gpu, wgsl);
}

/* Enough of both for the layer to compile on threads of its own: at Finish, then in a replay. */
TEST(a_pass_of_many_pipelines_and_buffers_comes_back)
{
    WGPUComputePipeline pipelines[PIPELINES];
    WGPUBuffer buffers[BUFFERS];
    uint32_t words[BUFFER_WORDS];
    never_checkpoint();
    test_gpu_open(&gpu, NULL);
    for (uint32_t i = 0; i < PIPELINES; i++)
        pipelines[i] = adding_pipeline(i + 1);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    for (uint32_t i = 0; i < BUFFERS; i++) {
        buffers[i] =
            uploaded_buffer(WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, sizeof words, i);
        WGPUBindGroup group = test_bind_buffers(&gpu, pipelines[i % PIPELINES], 1, &buffers[i]);
        wgpuComputePassEncoderSetPipeline(pass, pipelines[i % PIPELINES]);
        wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
        wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
        wgpuBindGroupRelease(group);
    }
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    for (uint32_t i = 0; i < PIPELINES; i++)
        wgpuComputePipelineRelease(pipelines[i]);
    lose_and_poll();
    test_submit(&gpu, encoder);
    lose_and_poll();

    for (uint32_t i = 0; i < BUFFERS; i++) {
        uint32_t expected[BUFFER_WORDS];
        test_fill(expected, sizeof expected, i);
        for (size_t w = 0; w < BUFFER_WORDS; w++)
            expected[w] += (i % PIPELINES) + 1;
        assert_true(test_read_buffer(&gpu, buffers[i], words, sizeof words));
        assert_memory_equal(words, expected, sizeof words);
        wgpuBufferRelease(buffers[i]);
    }
    assert_int_equal(end_recovered(2).replayed_submissions, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(workers_that_all_meet_one_loss_share_one_recovery),
        CASE(replay_survives_a_loss_among_workers_and_a_polling_thread),
        CASE(checkpoints_survive_a_late_loss_among_workers_and_a_polling_thread),
        CASE(workers_share_one_report_when_no_device_comes),
        CASE(a_callback_may_wait_for_a_thread_that_recovers),
        CASE(devices_of_separate_instances_recover_at_the_same_time),
        CASE(devices_of_one_instance_recover_at_the_same_time),
        CASE(a_destroyed_device_does_not_hold_the_others_back),
        CASE(a_destroy_during_a_recovery_is_not_undone),
        CASE(a_pass_of_many_pipelines_and_buffers_comes_back),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
