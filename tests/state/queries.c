#include "props.h"

enum {
    QUERIES = 6
};

static WGPURenderPipeline flat_painter(scene *s)
{
    return painter(s,
                   WGSL_COVER "@fragment fn paint(c: Corner) -> @location(0) vec4f {"
                              "  return c.at / 16; }",
                   WGPUTextureFormat_RGBA8Unorm, (WGPURenderPipelineDescriptor){0});
}

/* Each query counts a draw of another size. */
static void count_draws(scene *s, WGPUQuerySet queries, uint32_t first, uint32_t end, uint32_t rows)
{
    const bool occlusion = wgpuQuerySetGetType(queries) == WGPUQueryType_Occlusion;
    WGPUCommandEncoder encoder = new_encoder(s);
    WGPURenderPassEncoder pass =
        begin_painting(s, encoder, canvas(s),
                       (WGPURenderPassDescriptor){.occlusionQuerySet = occlusion ? queries : NULL});
    wgpuRenderPassEncoderSetPipeline(pass, flat_painter(s));
    for (uint32_t query = first; query < end; query++) {
        wgpuRenderPassEncoderSetScissorRect(pass, 0, 0, query + 1, rows);
        if (occlusion)
            wgpuRenderPassEncoderBeginOcclusionQuery(pass, query);
#ifndef TEST_ON_DAWN
        else
            wgpuRenderPassEncoderBeginPipelineStatisticsQuery(pass, queries, query);
#endif
        wgpuRenderPassEncoderDraw(pass, 3, query + rows, 0, 0);
        if (occlusion)
            wgpuRenderPassEncoderEndOcclusionQuery(pass);
#ifndef TEST_ON_DAWN
        else
            wgpuRenderPassEncoderEndPipelineStatisticsQuery(pass);
#endif
    }
    end_painting(s, encoder, pass);
}

/* The last query is never written, and so never resolved. */
static void count_across_losses(scene *s, WGPUQuerySet queries, uint32_t values)
{
    count_draws(s, queries, 0, 3, 5);
    WGPUBuffer early = resolve(s, queries, 0, 3, values);
    count_draws(s, queries, 2, 4, 7);
    lose_device(s);
    observe_buffer(s, early, "resolved before the loss");
    observe_buffer(s, resolve(s, queries, 0, 4, values), "resolved after the loss");

    count_draws(s, queries, 3, 5, 9);
    observe_buffer(s, resolve(s, queries, 1, 4, values), "old and new, resolved together");
    lose_device(s);
    observe_buffer(s, resolve(s, queries, 0, 5, values), "resolved after a second loss");
}

SCENARIO(occlusion_queries_come_back)
{
    count_across_losses(s, query_set(s, WGPUQueryType_Occlusion, QUERIES, NULL), 1);
}

#ifndef TEST_ON_DAWN
static WGPUQuerySet statistics(scene *s)
{
    const WGPUPipelineStatisticName names[] = {WGPUPipelineStatisticName_VertexShaderInvocations,
                                               WGPUPipelineStatisticName_ClipperInvocations,
                                               WGPUPipelineStatisticName_ComputeShaderInvocations};
    WGPUQuerySetDescriptorExtras extras = {.chain.sType =
                                               (WGPUSType)WGPUSType_QuerySetDescriptorExtras,
                                           .pipelineStatistics = names,
                                           .pipelineStatisticCount = TEST_COUNT(names)};
    return query_set(s, (WGPUQueryType)WGPUNativeQueryType_PipelineStatistics, QUERIES,
                     &extras.chain);
}

SCENARIO(pipeline_statistics_of_draws_come_back)
{
    count_across_losses(s, statistics(s), 3);
}

/* The dispatch writes nothing, so only the query keeps it alive. */
SCENARIO(pipeline_statistics_of_dispatches_come_back)
{
    WGPUQuerySet queries = statistics(s);
    WGPUCommandEncoder encoder = new_encoder(s);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(
        pass, OWN(s, test_compute_pipeline(&s->gpu, "@compute @workgroup_size(3) fn main() {}")));
    wgpuComputePassEncoderBeginPipelineStatisticsQuery(pass, queries, 4);
    wgpuComputePassEncoderDispatchWorkgroups(pass, 7, 2, 1);
    wgpuComputePassEncoderEndPipelineStatisticsQuery(pass);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    test_submit(&s->gpu, encoder);
    lose_device(s);
    observe_buffer(s, resolve(s, queries, 4, 1, 3), "the statistics");
}
#endif

/* No two runs have the same times. A replay takes them anew, and a checkpoint keeps them. */
SCENARIO(timestamps_come_back_in_order)
{
    enum {
        STAMPS = 5
    };
    WGPUQuerySet queries = query_set(s, WGPUQueryType_Timestamp, QUERIES, NULL);
    WGPUCommandEncoder encoder = new_encoder(s);
    wgpuCommandEncoderWriteTimestamp(encoder, queries, 0);
    const test_compute_timestamps compute = {
        .querySet = queries, .beginningOfPassWriteIndex = 1, .endOfPassWriteIndex = 2};
    WGPUComputePassEncoder empty = wgpuCommandEncoderBeginComputePass(
        encoder, &(WGPUComputePassDescriptor){.timestampWrites = &compute});
    wgpuComputePassEncoderEnd(empty);
    wgpuComputePassEncoderRelease(empty);
    const test_render_timestamps render = {
        .querySet = queries, .beginningOfPassWriteIndex = 3, .endOfPassWriteIndex = 4};
    WGPUTexture picture = canvas(s);
    WGPURenderPassEncoder pass =
        begin_painting(s, encoder, picture, (WGPURenderPassDescriptor){.timestampWrites = &render});
    wgpuRenderPassEncoderSetPipeline(pass, flat_painter(s));
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    end_painting(s, encoder, pass);

    uint64_t before[STAMPS];
    uint64_t kept[STAMPS];
    uint64_t after[STAMPS];
    WGPUBuffer early = resolve(s, queries, 0, STAMPS, 1);
    assert_true(test_read_buffer(&s->gpu, early, before, sizeof before));
    lose_device(s);
    assert_true(test_read_buffer(&s->gpu, early, kept, sizeof kept));
    assert_true(test_read_buffer(&s->gpu, resolve(s, queries, 0, STAMPS, 1), after, sizeof after));

    assert_memory_equal(after, kept, sizeof kept);
    if (s->way != BY_REPLAY)
        assert_memory_equal(after, before, sizeof before);
    assert_true(0 < after[0] && after[0] < after[STAMPS - 1]);
    for (int i = 1; i < STAMPS; i++)
        assert_true(after[i - 1] <= after[i]);
    observe_image(s, picture, "the timed pass");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(occlusion_queries_come_back),
#ifndef TEST_ON_DAWN
        cmocka_unit_test(pipeline_statistics_of_draws_come_back),
        cmocka_unit_test(pipeline_statistics_of_dispatches_come_back),
#endif
        cmocka_unit_test(timestamps_come_back_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
