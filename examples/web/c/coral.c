/* Grows the coral of ../../coral.c on a canvas, then prints a checksum of its cells. This is a
 * plain webgpu.h program, and its state is never anywhere but on the GPU.
 *
 * usage: coral [FRAMES] */
#include "coral.h"
#include "coral_wgsl.h"

#include <emscripten/html5.h>
#include <stdio.h>
#include <stdlib.h>

#define TEXT(string) ((WGPUStringView){(string), WGPU_STRLEN})
#define CALL(Info, function)                                                                       \
    ((Info){.mode = WGPUCallbackMode_AllowSpontaneous, .callback = (function)})

/* As in coral.wgsl. */
enum {
    COLUMNS = 512,
    ROWS = 288,
    GROUP = 8,
    CELL_BYTES = COLUMNS * ROWS * 8,
    STEPS_PER_FRAME = 8
};

WGPUDevice coral_device;
static struct {
    long frames_left;
    WGPUSurface canvas;
    WGPUQueue queue;
    WGPUBuffer cells[2], readback;
    WGPUComputePipeline grow;
    WGPURenderPipeline draw;
    WGPUBindGroup grow_groups[2], draw_group;
} self;

static bool succeeded(bool success, const char *what, WGPUStringView why)
{
    if (!success)
        fprintf(stderr, "coral: %s: %.*s\n", what, (int)why.length, why.data ? why.data : "");
    return success;
}

/* Takes over `layout`. Either buffer may be NULL, if the shader does not use it. */
static WGPUBindGroup bind(WGPUBindGroupLayout layout, WGPUBuffer before, WGPUBuffer after)
{
    const WGPUBindGroupEntry entries[] = {
        {.binding = 0, .buffer = before, .size = CELL_BYTES},
        {.binding = 1, .buffer = after, .size = CELL_BYTES},
    };
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(
        coral_device, &(WGPUBindGroupDescriptor){.layout = layout,
                                                 .entries = before ? entries : entries + 1,
                                                 .entryCount = before && after ? 2 : 1});
    wgpuBindGroupLayoutRelease(layout);
    return group;
}

/* Takes over `encoder`. */
static void submit(WGPUCommandEncoder encoder)
{
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuQueueSubmit(self.queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
}

/* Takes the two `groups` in turn. */
static void compute(WGPUComputePipeline pipeline, const WGPUBindGroup *groups, int steps)
{
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(coral_device, NULL);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    for (int step = 0; step < steps; step++) {
        wgpuComputePassEncoderSetBindGroup(pass, 0, groups[step % 2], 0, NULL);
        wgpuComputePassEncoderDispatchWorkgroups(pass, COLUMNS / GROUP, ROWS / GROUP, 1);
    }
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    submit(encoder);
}

static void draw(void)
{
    WGPUSurfaceTexture frame = WGPU_SURFACE_TEXTURE_INIT;
    wgpuSurfaceGetCurrentTexture(self.canvas, &frame);
    WGPUTextureViewDescriptor srgb = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
    srgb.format = WGPUTextureFormat_RGBA8UnormSrgb;
    const WGPURenderPassColorAttachment attachment = {
        .view = wgpuTextureCreateView(frame.texture, &srgb),
        .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
        .loadOp = WGPULoadOp_Clear,
        .storeOp = WGPUStoreOp_Store,
    };
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(coral_device, NULL);
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
        encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &attachment});
    wgpuRenderPassEncoderSetPipeline(pass, self.draw);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, self.draw_group, 0, NULL);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
    submit(encoder);
    wgpuTextureViewRelease(attachment.view);
    wgpuTextureRelease(frame.texture);
}

static void on_map(WGPUMapAsyncStatus status, WGPUStringView message, void *first, void *second)
{
    (void)first, (void)second;
    if (!succeeded(status == WGPUMapAsyncStatus_Success, "cannot read the cells", message))
        return;
    const uint32_t *words = wgpuBufferGetConstMappedRange(self.readback, 0, CELL_BYTES);
    uint32_t sum = 0;
    for (size_t i = 0; i < CELL_BYTES / sizeof *words; i++)
        sum = sum * 31 + words[i];
    printf("coral: checksum %08x\n", sum);
    wgpuBufferUnmap(self.readback);
}

static void read_cells(void)
{
    self.readback = wgpuDeviceCreateBuffer(
        coral_device,
        &(WGPUBufferDescriptor){.usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
                                .size = CELL_BYTES});
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(coral_device, NULL);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, self.cells[0], 0, self.readback, 0, CELL_BYTES);
    submit(encoder);
    wgpuBufferMapAsync(self.readback, WGPUMapMode_Read, 0, CELL_BYTES,
                       CALL(WGPUBufferMapCallbackInfo, on_map));
}

static bool on_frame(double time, void *unused)
{
    (void)time, (void)unused;
    if (self.frames_left > 0) {
        compute(self.grow, self.grow_groups, STEPS_PER_FRAME);
        if (--self.frames_left == 0)
            read_cells();
    }
    draw();
    return true;
}

static WGPUComputePipeline compute_pipeline(WGPUShaderModule shader, const char *entry)
{
    return wgpuDeviceCreateComputePipeline(
        coral_device,
        &(WGPUComputePipelineDescriptor){.compute = {.module = shader, .entryPoint = TEXT(entry)}});
}

static void prepare_growing(WGPUShaderModule shader)
{
    for (int i = 0; i < 2; i++)
        self.cells[i] = wgpuDeviceCreateBuffer(
            coral_device,
            &(WGPUBufferDescriptor){.usage = WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc,
                                    .size = CELL_BYTES});
    WGPUComputePipeline seed = compute_pipeline(shader, "seed");
    WGPUBindGroup group = bind(wgpuComputePipelineGetBindGroupLayout(seed, 0), NULL, self.cells[0]);
    compute(seed, &group, 1);
    wgpuBindGroupRelease(group);
    wgpuComputePipelineRelease(seed);

    self.grow = compute_pipeline(shader, "grow");
    for (int i = 0; i < 2; i++)
        self.grow_groups[i] = bind(wgpuComputePipelineGetBindGroupLayout(self.grow, 0),
                                   self.cells[i], self.cells[1 - i]);
}

static void prepare_drawing(WGPUShaderModule shader)
{
    const WGPUColorTargetState color = {.format = WGPUTextureFormat_RGBA8UnormSrgb,
                                        .writeMask = WGPUColorWriteMask_All};
    int width, height;
    emscripten_get_canvas_element_size("canvas", &width, &height);
    wgpuSurfaceConfigure(self.canvas,
                         &(WGPUSurfaceConfiguration){.device = coral_device,
                                                     .format = WGPUTextureFormat_RGBA8Unorm,
                                                     .usage = WGPUTextureUsage_RenderAttachment,
                                                     .width = (uint32_t)width,
                                                     .height = (uint32_t)height,
                                                     .viewFormatCount = 1,
                                                     .viewFormats = &color.format});
    const WGPUFragmentState fragment = {
        .module = shader, .entryPoint = TEXT("shade"), .targetCount = 1, .targets = &color};
    const WGPURenderPipelineDescriptor descriptor = {
        .vertex = {.module = shader, .entryPoint = TEXT("cover")},
        .multisample = {.count = 1, .mask = ~0U},
        .fragment = &fragment,
    };
    self.draw = wgpuDeviceCreateRenderPipeline(coral_device, &descriptor);
    self.draw_group = bind(wgpuRenderPipelineGetBindGroupLayout(self.draw, 0), self.cells[0], NULL);
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                      void *first, void *second)
{
    (void)first, (void)second;
    if (!succeeded(status == WGPURequestDeviceStatus_Success, "no device", message))
        return;
    coral_device = device;
    self.queue = wgpuDeviceGetQueue(device);
    WGPUShaderSourceWGSL source = {{.sType = WGPUSType_ShaderSourceWGSL}, TEXT(coral_wgsl)};
    WGPUShaderModule shader = wgpuDeviceCreateShaderModule(
        device, &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain});
    prepare_growing(shader);
    prepare_drawing(shader);
    wgpuShaderModuleRelease(shader);
    emscripten_request_animation_frame_loop(on_frame, NULL);
}

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView message,
                       void *first, void *second)
{
    (void)first, (void)second;
    if (!succeeded(status == WGPURequestAdapterStatus_Success, "no adapter", message))
        return;
    wgpuAdapterRequestDevice(adapter, NULL, CALL(WGPURequestDeviceCallbackInfo, on_device));
    wgpuAdapterRelease(adapter);
}

int main(int argc, char **argv)
{
    self.frames_left = argc > 1 ? strtol(argv[1], NULL, 10) : 1000;
    WGPUInstance instance = wgpuCreateInstance(NULL);
    WGPUEmscriptenSurfaceSourceCanvasHTMLSelector canvas = {
        {.sType = WGPUSType_EmscriptenSurfaceSourceCanvasHTMLSelector}, TEXT("canvas")};
    self.canvas =
        wgpuInstanceCreateSurface(instance, &(WGPUSurfaceDescriptor){.nextInChain = &canvas.chain});
    wgpuInstanceRequestAdapter(instance, NULL, CALL(WGPURequestAdapterCallbackInfo, on_adapter));
    return EXIT_SUCCESS;
}
