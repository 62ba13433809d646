/* The layer's promises where verdicts come late. usage: promises SCENARIO */
#include "stage.h"

#include <stdio.h>
#include <string.h>

#define COPYABLE (WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst)
#define READABLE (WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst)

enum {
    MARK = 0x01020304,
    BIG = 2 << 20, /* Enough to be compared block by block. */
    FRAMES_AWAY = 6000
};

static WGPUBuffer result, readback;
static WGPUTexture picture, depth;
static answer mapped, scopes[3];
static uint64_t expected_losses;

static unlost_counters counters(void)
{
    return unlost_get_counters(stage.device);
}

static bool lose_for(uint32_t delay_ms)
{
    unlost_lose_device(stage.device, delay_ms);
    expected_losses++;
    return true;
}

static bool lose(void)
{
    return lose_for(0);
}

static bool await_recovery(void)
{
    CHECK(!stage.lost.calls);
    return counters().recoveries == expected_losses;
}

/* Leaves MARK in `result` by work on the GPU, which only a replay can repeat. */
static bool compute_mark(void)
{
    WGPUBuffer source = make_buffer(COPYABLE, 4);
    result = make_buffer(COPYABLE, 4);
    wgpuQueueWriteBuffer(stage.queue, source, 0, &(uint32_t){MARK}, 4);
    WGPUCommandEncoder encoder = begin();
    wgpuCommandEncoderCopyBufferToBuffer(encoder, source, 0, result, 0, 4);
    submit(encoder);
    wgpuBufferRelease(source);
    return true;
}

static void copy_result(void)
{
    readback = make_buffer(READABLE, 4);
    WGPUCommandEncoder encoder = begin();
    wgpuCommandEncoderCopyBufferToBuffer(encoder, result, wgpuBufferGetSize(result) - 4, readback,
                                         0, 4);
    submit(encoder);
}

static bool read_result(void)
{
    copy_result();
    mapped = (answer){0};
    map(readback, WGPUCallbackMode_AllowSpontaneous, &mapped);
    return true;
}

static bool await_mark(void)
{
    if (!mapped.calls)
        return false;
    const uint32_t *word = wgpuBufferGetConstMappedRange(readback, 0, 4);
    CHECK(mapped.status == WGPUMapAsyncStatus_Success && word && *word == MARK);
    CHECK(counters().losses == expected_losses);
    return true;
}

/* ---- Errors ---- */

/* Only the browser can tell that a sampler's range of levels is upside down. */
static void make_bad_sampler(void)
{
    wgpuDeviceCreateSampler(stage.device,
                            &(WGPUSamplerDescriptor){.lodMinClamp = 2, .maxAnisotropy = 1});
}

static bool err(void)
{
    wgpuDevicePushErrorScope(stage.device, WGPUErrorFilter_Validation);
    wgpuDevicePushErrorScope(stage.device, WGPUErrorFilter_OutOfMemory);
    make_bad_sampler();
    pop_scope(&scopes[0]);
    pop_scope(&scopes[1]);
    make_bad_sampler();
    wgpuDevicePushErrorScope(stage.device, WGPUErrorFilter_Validation);
    compute_mark();
    pop_scope(&scopes[2]);
    return true;
}

static bool err_and_lose(void)
{
    return lose() && err();
}

static bool await_errors(void)
{
    if (!scopes[2].calls)
        return false;
    CHECK(scopes[0].calls == 1 && scopes[0].type == WGPUErrorType_NoError);
    CHECK(scopes[1].type == WGPUErrorType_Validation && strstr(scopes[1].message, "LOD"));
    CHECK(scopes[2].type == WGPUErrorType_NoError);
    CHECK(stage.uncaptured.calls == 1 && strstr(stage.uncaptured.message, "LOD"));
    return true;
}

static void on_pipeline(WGPUCreatePipelineAsyncStatus status, WGPUComputePipeline pipeline,
                        WGPUStringView message, void *to, void *unused)
{
    (void)unused;
    CHECK((pipeline != NULL) == (status == WGPUCreatePipelineAsyncStatus_Success));
    note(to, (int)status, WGPUErrorType_NoError, message);
}

static bool make_pipelines(void)
{
    WGPUShaderModule shader = make_shader("@compute @workgroup_size(1) fn main() {}");
    for (int i = 0; i < 2; i++)
        wgpuDeviceCreateComputePipelineAsync(
            stage.device,
            &(WGPUComputePipelineDescriptor){
                .compute = {.module = shader, .entryPoint = TEXT(i ? "absent" : "main")}},
            (WGPUCreateComputePipelineAsyncCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                         .callback = on_pipeline,
                                                         .userdata1 = &scopes[i]});
    return lose();
}

static bool await_pipelines(void)
{
    if (!scopes[1].calls)
        return false;
    CHECK(scopes[0].status == WGPUCreatePipelineAsyncStatus_Success);
    CHECK(scopes[1].status == WGPUCreatePipelineAsyncStatus_ValidationError);
    CHECK(strstr(scopes[1].message, "absent") && !stage.uncaptured.calls);
    return true;
}

/* ---- Rejected work ---- */

static bool write_badly(void)
{
    const WGPUTextureUsage usage = WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst;
    picture = make_texture(WGPUTextureFormat_R32Uint, usage, 1);
    const WGPUTexelCopyTextureInfo corner = {.texture = picture};
    const uint32_t good[4] = {MARK}, bad[4] = {0};
    wgpuQueueWriteTexture(stage.queue, &corner, good, sizeof good,
                          &(WGPUTexelCopyBufferLayout){0, 8, 2}, &(WGPUExtent3D){2, 2, 1});
    wgpuQueueWriteTexture(stage.queue, &corner, bad, sizeof bad,
                          &(WGPUTexelCopyBufferLayout){0, 4, 2}, &(WGPUExtent3D){2, 2, 1});
    return true;
}

static bool await_one_error(void)
{
    CHECK(stage.uncaptured.calls <= 1);
    return stage.uncaptured.calls == 1;
}

static bool read_picture(void)
{
    result = make_buffer(COPYABLE, 4);
    WGPUCommandEncoder encoder = begin();
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &(WGPUTexelCopyTextureInfo){.texture = picture},
                                          &(WGPUTexelCopyBufferInfo){{0, 256, 1}, result},
                                          &(WGPUExtent3D){1, 1, 1});
    submit(encoder);
    return read_result();
}

/* The clear is valid and would replace `result` whole; the fault lies in no step at all. */
static bool clear_badly(void)
{
    WGPUCommandEncoder encoder = begin();
    wgpuCommandEncoderClearBuffer(encoder, result, 0, 4);
    wgpuCommandEncoderPopDebugGroup(encoder);
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuDevicePushErrorScope(stage.device, WGPUErrorFilter_Validation);
    wgpuQueueSubmit(stage.queue, 1, &commands);
    pop_scope(&scopes[0]);
    return true;
}

static bool clear_badly_and_lose(void)
{
    return clear_badly() && lose();
}

static bool await_rejection(void)
{
    CHECK(!scopes[0].calls || scopes[0].type == WGPUErrorType_Validation);
    return scopes[0].calls;
}

/* ---- Frames while the device is away ---- */

static void clear(WGPUTexture colour, WGPUTexture resolved, WGPULoadOp load)
{
    const WGPURenderPassColorAttachment attachment = {
        .view = wgpuTextureCreateView(colour, NULL),
        .resolveTarget = resolved ? wgpuTextureCreateView(resolved, NULL) : NULL,
        .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
        .loadOp = load,
        .storeOp = WGPUStoreOp_Store,
        .clearValue = {4 / 255.0, 3 / 255.0, 2 / 255.0, 1 / 255.0},
    };
    const WGPURenderPassDepthStencilAttachment depths = {.view = wgpuTextureCreateView(depth, NULL),
                                                         .depthLoadOp = load,
                                                         .depthStoreOp = WGPUStoreOp_Store,
                                                         .depthClearValue = 0.25F};
    WGPUCommandEncoder encoder = begin();
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
        encoder, &(WGPURenderPassDescriptor){.colorAttachmentCount = 1,
                                             .colorAttachments = &attachment,
                                             .depthStencilAttachment = &depths});
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
    submit(encoder);
    wgpuTextureViewRelease(depths.view);
    wgpuTextureViewRelease(attachment.view);
    if (resolved)
        wgpuTextureViewRelease(attachment.resolveTarget);
}

static WGPUSurface canvas;

static bool open_canvas_and_stay_away(void)
{
    WGPUEmscriptenSurfaceSourceCanvasHTMLSelector source = {
        {.sType = WGPUSType_EmscriptenSurfaceSourceCanvasHTMLSelector}, TEXT("canvas")};
    canvas = wgpuInstanceCreateSurface(stage.instance,
                                       &(WGPUSurfaceDescriptor){.nextInChain = &source.chain});
    wgpuSurfaceConfigure(canvas,
                         &(WGPUSurfaceConfiguration){.device = stage.device,
                                                     .format = WGPUTextureFormat_RGBA8Unorm,
                                                     .usage = WGPUTextureUsage_RenderAttachment,
                                                     .width = SIDE,
                                                     .height = SIDE});
    depth = make_texture(WGPUTextureFormat_Depth24Plus, WGPUTextureUsage_RenderAttachment, 1);
    return lose_for(10 * 60 * 1000);
}

static bool draw_frames(void)
{
    static int frames;
    for (int i = 0; i < 50; i++, frames++) {
        WGPUSurfaceTexture frame = WGPU_SURFACE_TEXTURE_INIT;
        wgpuSurfaceGetCurrentTexture(canvas, &frame);
        CHECK(frame.status == WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal);
        clear(frame.texture, NULL, WGPULoadOp_Clear);
        wgpuTextureRelease(frame.texture);
    }
    CHECK(unlost_get_state(stage.device) == UNLOST_LOST && !stage.uncaptured.calls);
    CHECK(counters().journal_submissions < FRAMES_AWAY / 6);
    if (frames < FRAMES_AWAY)
        return false;
    CHECK(counters().submissions > FRAMES_AWAY);
    wgpuDeviceDestroy(stage.device);
    CHECK(stage.lost.calls == 1 && stage.lost.status == WGPUDeviceLostReason_Destroyed);
    return true;
}

/* ---- Checkpoints, whose shaders the browser has to accept ---- */

static bool fill_what_needs_shaders(void)
{
    compute_mark();
    WGPUBuffer big = make_buffer(COPYABLE | WGPUBufferUsage_Storage, BIG);
    WGPUCommandEncoder encoder = begin();
    wgpuCommandEncoderCopyBufferToBuffer(encoder, result, 0, big, BIG - 4, 4);
    submit(encoder);
    result = big;
    picture = make_texture(WGPUTextureFormat_RGBA8Unorm, WGPUTextureUsage_RenderAttachment, 4);
    depth = make_texture(WGPUTextureFormat_Depth24Plus, WGPUTextureUsage_RenderAttachment, 4);
    clear(picture, NULL, WGPULoadOp_Clear);
    CHECK(unlost_checkpoint(stage.device, NULL) == UNLOST_PENDING);
    return true;
}

static bool await_checkpoint(void)
{
    return counters().checkpoints && !counters().journal_submissions;
}

static bool resolve_picture(void)
{
    WGPUTexture samples = picture;
    picture = make_texture(WGPUTextureFormat_RGBA8Unorm,
                           WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc, 1);
    clear(samples, picture, WGPULoadOp_Load);
    CHECK(!counters().replayed_submissions && !stage.uncaptured.calls);
    return read_picture();
}

/* ---- Callbacks ---- */

static WGPUFutureWaitInfo awaited;

static bool map_in_each_mode(void)
{
    awaited.future = map(make_buffer(READABLE, 4), WGPUCallbackMode_WaitAnyOnly, &scopes[0]);
    map(make_buffer(READABLE, 4), WGPUCallbackMode_AllowProcessEvents, &scopes[1]);
    return read_result() && lose();
}

static bool ask_for_callbacks(void)
{
    CHECK(!scopes[0].calls && !scopes[1].calls);
    wgpuInstanceProcessEvents(stage.instance);
    CHECK(!scopes[0].calls && scopes[1].status == WGPUMapAsyncStatus_Success);
    CHECK(wgpuInstanceWaitAny(stage.instance, 1, &awaited, 0) == WGPUWaitStatus_Success);
    CHECK(scopes[0].calls == 1 && scopes[1].calls == 1 && awaited.completed);
    return true;
}

static void on_last_map(WGPUMapAsyncStatus status, WGPUStringView message, void *first,
                        void *second)
{
    (void)first, (void)second;
    note(&mapped, (int)status, WGPUErrorType_NoError, message);
    await_mark();
    puts("mapped");
}

/* After this step, nothing of the program's own keeps the runtime alive. */
static bool leave_a_map_pending(void)
{
    copy_result();
    wgpuBufferMapAsync(readback, WGPUMapMode_Read, 0, 4,
                       (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                   .callback = on_last_map});
    return lose_for(300);
}

static const scenario SCENARIOS[] = {
    {"errors", {err, await_errors, lose, await_recovery, read_result, await_mark, await_errors}},
    {"errors-while-away", {err_and_lose, await_errors, await_recovery, read_result, await_mark}},
    {"async-pipelines", {make_pipelines, await_pipelines}},
    {"rejected-write",
     {write_badly, await_one_error, lose, await_recovery, read_picture, await_mark,
      await_one_error}},
    {"rejected-submission",
     {compute_mark, clear_badly, await_rejection, lose, await_recovery, read_result, await_mark}},
    {"unjudged-submission",
     {compute_mark, clear_badly_and_lose, await_rejection, await_recovery, lose, await_recovery,
      read_result, await_mark}},
    {"frames-while-away", {compute_mark, open_canvas_and_stay_away, draw_frames}},
    {"checkpoint",
     {fill_what_needs_shaders, await_checkpoint, lose, await_recovery, read_result, await_mark,
      resolve_picture, await_mark}},
    {"callback-modes", {compute_mark, map_in_each_mode, await_mark, ask_for_callbacks}},
    {"after-main", {compute_mark, leave_a_map_pending}},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 2 && i < sizeof SCENARIOS / sizeof *SCENARIOS; i++)
        if (strcmp(argv[1], SCENARIOS[i].name) == 0)
            play(&SCENARIOS[i]);
    CHECK(stage.instance != NULL);
    return 0;
}
