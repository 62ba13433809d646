/* Callbacks that call WebGPU, and the functions that the layer supplies where the backend has none.
 */
#include <unistd.h>

#include "harness/harness.h"

enum {
    SIZE = 1024,
    CHAIN_LENGTH = 4
};

static const uint64_t patience_ns = 60ULL * 1000 * 1000 * 1000;

typedef struct chain {
    WGPUBuffer buffer;
    uint32_t links, right;
    test_answer end;
} chain;

static void add_link(chain *links);

static void on_link_mapped(WGPUMapAsyncStatus status, TEST_UNUSED WGPUStringView message,
                           void *data, TEST_UNUSED void *unused)
{
    chain *links = data;
    test_lose_now();
    links->right +=
        status == WGPUMapAsyncStatus_Success && mapping_holds(links->buffer, SIZE, links->links);
    wgpuBufferUnmap(links->buffer);
    wgpuBufferRelease(links->buffer);
    if (++links->links < CHAIN_LENGTH)
        add_link(links);
    else
        links->end.calls++;
}

static void add_link(chain *links)
{
    links->buffer = download_buffer(SIZE, links->links);
    const WGPUBufferMapCallbackInfo callback = {
        .mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_link_mapped, .userdata1 = links};
    wgpuBufferMapAsync(links->buffer, WGPUMapMode_Read, 0, SIZE, callback);
}

TEST(a_map_callback_may_meet_a_loss_submit_and_map_again)
{
    test_gpu_open(&gpu, NULL);
    chain links = {0};
    add_link(&links);
    test_await(&gpu, &links.end);
    wgpuDevicePoll(gpu.device, true, NULL);
    end_recovered(CHAIN_LENGTH);
    assert_int_equal(links.right, CHAIN_LENGTH);
    assert_int_equal(links.end.calls, 1);
}

static void step_when_done(TEST_WORK_DONE_PARAMETERS(status, data, unused))
{
    test_answer *answer = data;
    advance(2);
    test_lose_now();
    advance(2);
    answer->status = (int)status;
    answer->calls++;
}

TEST(a_work_done_callback_may_submit_and_poll_through_another_loss)
{
    begin(&simulation, 2);
    running.never_polls = true;
    advance(1);
    running.never_polls = false;
    test_answer answer = {0};
    test_injector()->lose_now();
    wgpuQueueOnSubmittedWorkDone(
        gpu.queue, (WGPUQueueWorkDoneCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                   .callback = step_when_done,
                                                   .userdata1 = &answer});
    test_guard()->probe();
    test_await(&gpu, &answer);
    assert_int_equal(running.steps, 7);
    end_recovered(2);
    assert_int_equal(answer.calls, 1);
    assert_int_equal(answer.status, WGPUQueueWorkDoneStatus_Success);
}

static void step_on_error(const WGPUDevice *device, TEST_UNUSED WGPUErrorType type,
                          TEST_UNUSED WGPUStringView message, void *calls, TEST_UNUSED void *unused)
{
    *(unsigned *)calls += *device == gpu.device;
    test_lose_now();
    advance(2);
}

TEST(an_error_callback_may_meet_a_loss)
{
    unsigned calls = 0;
    test_gpu_open(&gpu,
                  &(WGPUDeviceDescriptor){.uncapturedErrorCallbackInfo = {.callback = step_on_error,
                                                                          .userdata1 = &calls}});
    start(&simulation, 2);
    wgpuBufferRelease(test_buffer(&gpu, WGPUBufferUsage_None, SIZE, NULL));
    end_recovered(1);
    assert_int_equal(calls, 1);
}

static void clean_up_when_lost(const WGPUDevice *device, WGPUDeviceLostReason reason,
                               TEST_UNUSED WGPUStringView message, void *buffer,
                               TEST_UNUSED void *unused)
{
    gpu.lost_calls++;
    gpu.lost_reason = reason;
    if (reason != WGPUDeviceLostReason_Unknown)
        return;
    wgpuBufferRelease(*(WGPUBuffer *)buffer);
    wgpuDevicePoll(*device, true, NULL);
    wgpuDeviceDestroy(*device);
    test_gpu_close(&gpu);
}

TEST(the_lost_callback_may_destroy_and_release_everything)
{
    set("ATTEMPTS", "1");
    set("FALLBACK", "0");
    WGPUBuffer buffer = NULL;
    test_gpu_open(&gpu, &(WGPUDeviceDescriptor){
                            .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowSpontaneous,
                                                       .callback = clean_up_when_lost,
                                                       .userdata1 = (void *)&buffer}});
    buffer = computed_buffer(SIZE, 1);
    test_faults("refuse=always");
    lose_and_poll();
    assert_null(gpu.device);
    assert_int_equal(gpu.lost_calls, 1);
    assert_int_equal(gpu.lost_reason, WGPUDeviceLostReason_Unknown);
}

static void open_with_timed_waits(void)
{
    WGPUInstanceDescriptor descriptor = {0};
    test_enable_timed_waits(&descriptor);
    assert_true(test_gpu_open_on(&gpu, test_instance(&descriptor), NULL));
}

static void wait_for(WGPUFuture future)
{
    WGPUFutureWaitInfo wait = {.future = future};
    assert_int_equal(wgpuInstanceWaitAny(gpu.instance, 1, &wait, patience_ns),
                     WGPUWaitStatus_Success);
    assert_true(wait.completed);
}

TEST(futures_from_before_a_loss_complete_after_it)
{
    open_with_timed_waits();
    WGPUBuffer buffer = download_buffer(SIZE, 1);
    test_answer mapped;
    test_answer done;
    const WGPUFuture futures[] = {test_map_async(buffer, WGPUMapMode_Read, &mapped),
                                  test_work_done(&gpu, &done)};
    assert_int_not_equal(futures[0].id, futures[1].id);
    test_lose_now();
    wait_for(futures[0]);
    assert_int_equal(mapped.calls, 1);
    assert_true(mapping_holds(buffer, SIZE, 1));
    wait_for(futures[1]);
    wait_for(futures[0]); /* Waiting again is allowed, and runs nothing. */
    wgpuBufferRelease(buffer);
    end_recovered(1);
    assert_int_equal(mapped.calls, 1);
    assert_int_equal(done.calls, 1);
}

TEST(a_timed_wait_may_be_the_call_that_meets_the_loss)
{
    open_with_timed_waits();
    test_faults("submit=1 late=always");
    WGPUBuffer buffer = download_buffer(SIZE, 1);
    test_answer mapped;
    wait_for(test_map_async(buffer, WGPUMapMode_Read, &mapped));
    assert_int_equal(mapped.calls, 1);
    assert_true(mapping_holds(buffer, SIZE, 1));
    wgpuBufferRelease(buffer);
    end_recovered(1);
}

TEST(the_lost_future_stays_pending_through_a_recovery)
{
    open_with_timed_waits();
    WGPUFutureWaitInfo lost = {.future = wgpuDeviceGetLostFuture(gpu.device)};
    lose_and_poll();
    assert_int_equal(counters().recoveries, 1);
    assert_int_equal(wgpuInstanceWaitAny(gpu.instance, 1, &lost, 0), WGPUWaitStatus_TimedOut);
    assert_int_equal(wgpuInstanceWaitAny(gpu.instance, 1, &lost, 1000), WGPUWaitStatus_TimedOut);
    assert_false(lost.completed);
    wgpuDeviceDestroy(gpu.device);
    wait_for(lost.future);
    assert_int_equal(gpu.lost_calls, 1);
    test_gpu_close(&gpu);
}

static void process_events_until(const test_answer *answer)
{
    for (int i = 0; i < 60000 && answer->calls == 0; i++) {
        wgpuInstanceProcessEvents(gpu.instance);
        usleep(1000);
    }
    assert_int_equal(answer->calls, 1);
}

TEST(processing_events_alone_carries_a_map_through_a_loss)
{
    test_gpu_open(&gpu, NULL);
    WGPUBuffer buffer = download_buffer(SIZE, 1);
    test_answer mapped;
    test_map_async(buffer, WGPUMapMode_Read, &mapped);
    test_lose_now();
    process_events_until(&mapped);
    assert_true(mapping_holds(buffer, SIZE, 1));
    wgpuBufferRelease(buffer);
    end_recovered(1);
}

typedef struct made {
    test_answer answer;
    WGPUComputePipeline compute;
    WGPURenderPipeline render;
} made;

static void on_compute_pipeline(WGPUCreatePipelineAsyncStatus status, WGPUComputePipeline pipeline,
                                TEST_UNUSED WGPUStringView message, void *data,
                                TEST_UNUSED void *unused)
{
    made *result = data;
    result->compute = pipeline;
    result->answer.status = (int)status;
    result->answer.calls++;
}

static void on_render_pipeline(WGPUCreatePipelineAsyncStatus status, WGPURenderPipeline pipeline,
                               TEST_UNUSED WGPUStringView message, void *data,
                               TEST_UNUSED void *unused)
{
    made *result = data;
    result->render = pipeline;
    result->answer.status = (int)status;
    result->answer.calls++;
}

static const char two_stages[] =
    "@group(0) @binding(0) var<storage, read_write> word: u32;\n"
    "@compute @workgroup_size(1) fn main() { word = 42u; }\n"
    "@vertex fn place() -> @builtin(position) vec4f { return vec4f(); }\n";

/* Loses the device just before the request, and again just after it. */
static void request_compute_pipeline(const char *entry_point, made *result)
{
    test_gpu_open(&gpu, NULL);
    WGPUShaderModule module = test_shader(&gpu, two_stages);
    const WGPUComputePipelineDescriptor descriptor = {
        .compute = {.module = module, .entryPoint = TEST_TEXT(entry_point)}};
    test_lose_now();
    wgpuDeviceCreateComputePipelineAsync(
        gpu.device, &descriptor,
        (WGPUCreateComputePipelineAsyncCallbackInfo){.mode = WGPUCallbackMode_AllowProcessEvents,
                                                     .callback = on_compute_pipeline,
                                                     .userdata1 = result});
    wgpuShaderModuleRelease(module);
    lose_and_poll();
    process_events_until(&result->answer);
}

TEST(a_compute_pipeline_requested_across_losses_works)
{
    made result = {0};
    request_compute_pipeline("main", &result);
    assert_int_equal(result.answer.status, WGPUCreatePipelineAsyncStatus_Success);

    uint32_t word = 0;
    WGPUBuffer buffer =
        test_buffer(&gpu, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, sizeof word, NULL);
    WGPUBindGroup group = test_bind_buffers(&gpu, result.compute, 1, &buffer);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    test_dispatch(encoder, result.compute, group, 1);
    test_submit(&gpu, encoder);
    assert_true(test_read_buffer(&gpu, buffer, &word, sizeof word));
    assert_int_equal(word, 42);
    wgpuBindGroupRelease(group);
    wgpuBufferRelease(buffer);
    wgpuComputePipelineRelease(result.compute);
    end_recovered(2);
    assert_int_equal(result.answer.calls, 1);
}

TEST(a_bad_pipeline_request_fails_through_its_callback_alone)
{
    made result = {0};
    request_compute_pipeline("missing", &result);
    assert_int_equal(result.answer.status, WGPUCreatePipelineAsyncStatus_ValidationError);
    assert_null(result.compute);
    end_recovered(2);
    assert_int_equal(result.answer.calls, 1);
}

TEST(a_render_pipeline_requested_at_a_loss_arrives)
{
    test_gpu_open(&gpu, NULL);
    const WGPUDepthStencilState depth = {.format = WGPUTextureFormat_Depth32Float,
                                         .depthWriteEnabled = WGPUOptionalBool_True,
                                         .depthCompare = WGPUCompareFunction_Less};
    const WGPURenderPipelineDescriptor descriptor = {
        .vertex = {.module = test_shader(&gpu, two_stages), .entryPoint = TEST_TEXT("place")},
        .primitive.topology = WGPUPrimitiveTopology_TriangleList,
        .depthStencil = &depth,
        .multisample = {.count = 1, .mask = ~0U},
    };
    made result = {0};
    test_lose_now();
    wgpuDeviceCreateRenderPipelineAsync(
        gpu.device, &descriptor,
        (WGPUCreateRenderPipelineAsyncCallbackInfo){.mode = WGPUCallbackMode_AllowProcessEvents,
                                                    .callback = on_render_pipeline,
                                                    .userdata1 = &result});
    process_events_until(&result.answer);
    assert_int_equal(result.answer.status, WGPUCreatePipelineAsyncStatus_Success);
    assert_non_null(result.render);
    wgpuRenderPipelineRelease(result.render);
    wgpuShaderModuleRelease(descriptor.vertex.module);
    end_recovered(1);
}

TEST(map_states_are_unchanged_by_a_loss)
{
    set("LOSSES_IN_A_ROW", "10");
    test_gpu_open(&gpu, NULL);
    WGPUBuffer buffer = download_buffer(SIZE, 1);
    lose_and_poll();
    assert_int_equal(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Unmapped);
    test_answer mapped;
    test_map_async(buffer, WGPUMapMode_Read, &mapped);
    test_lose_now();
    const WGPUBufferMapState meanwhile = wgpuBufferGetMapState(buffer);
    assert_int_equal(meanwhile,
                     mapped.calls ? WGPUBufferMapState_Mapped : WGPUBufferMapState_Pending);
    test_await(&gpu, &mapped);
    lose_and_poll();
    assert_int_equal(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Mapped);
    wgpuBufferUnmap(buffer);
    assert_int_equal(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Unmapped);
    wgpuBufferRelease(buffer);
    end_recovered(3);
}

TEST(a_label_set_later_names_the_object_in_a_report)
{
    test_needs_wgpu();
    set("ATTEMPTS", "1");
    test_gpu_open(&gpu, NULL);
    WGPUTexture wide =
        test_texture(&gpu, WGPUTextureFormat_R8Unorm, WGPUTextureUsage_CopySrc, 4096, 1, 1);
    char label[] = "renamed";
    wgpuTextureSetLabel(wide, TEST_TEXT(label));
    memset(label, 'x', sizeof label - 1);
    wgpuDeviceSetLabel(gpu.device, TEST_TEXT("device"));
    wgpuQueueSetLabel(gpu.queue, TEST_TEXT("queue"));
    test_faults("max_texture=2048");
    lose_and_poll();
    wgpuTextureRelease(wide);
    end_given_up("the texture 'renamed'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_map_callback_may_meet_a_loss_submit_and_map_again),
        CASE(a_work_done_callback_may_submit_and_poll_through_another_loss),
        CASE(an_error_callback_may_meet_a_loss),
        CASE(the_lost_callback_may_destroy_and_release_everything),
        CASE(futures_from_before_a_loss_complete_after_it),
        CASE(a_timed_wait_may_be_the_call_that_meets_the_loss),
        CASE(the_lost_future_stays_pending_through_a_recovery),
        CASE(processing_events_alone_carries_a_map_through_a_loss),
        CASE(a_compute_pipeline_requested_across_losses_works),
        CASE(a_bad_pipeline_request_fails_through_its_callback_alone),
        CASE(a_render_pipeline_requested_at_a_loss_arrives),
        CASE(map_states_are_unchanged_by_a_loss),
        CASE(a_label_set_later_names_the_object_in_a_report),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
