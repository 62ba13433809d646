/* Grows a coral on the GPU and saves a picture of it. This is a plain webgpu.h program: it knows
 * nothing of unlost, and its state is never anywhere but on the GPU.
 *
 * usage: coral PICTURE.png [SUBMISSIONS] */
#include <png.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <webgpu.h>

#define TEXT(string) ((WGPUStringView){(string), WGPU_STRLEN})

/* As in coral.wgsl. A row of the picture is a multiple of 256 bytes, as a copy requires. */
enum {
    COLUMNS = 512,
    ROWS = 288,
    ZOOM = 3,
    GROUP = 8
};
enum {
    WIDTH = COLUMNS * ZOOM,
    HEIGHT = ROWS * ZOOM,
    PICTURE_BYTES = WIDTH * HEIGHT * 4
};
enum {
    CELL_BYTES = COLUMNS * ROWS * 8,
    STEPS_PER_SUBMISSION = 20
};

static const char shader_source[] = {
#include "coral.wgsl.inc"
};

typedef struct coral {
    WGPUInstance instance;
    WGPUAdapter adapter;
    WGPUDevice device;
    WGPUQueue queue;
    WGPUShaderModule shader;
    WGPUBuffer cells[2];
    bool mapped;
} coral;

static _Noreturn void fail(const char *what, WGPUStringView why)
{
    fprintf(stderr, "coral: %s: %.*s\n", what, (int)why.length, why.data ? why.data : "");
    exit(EXIT_FAILURE);
}

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView message,
                       void *self, void *unused)
{
    (void)unused;
    if (status != WGPURequestAdapterStatus_Success)
        fail("no adapter", message);
    ((coral *)self)->adapter = adapter;
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                      void *self, void *unused)
{
    (void)unused;
    if (status != WGPURequestDeviceStatus_Success)
        fail("no device", message);
    ((coral *)self)->device = device;
}

static void on_map(WGPUMapAsyncStatus status, WGPUStringView message, void *self, void *unused)
{
    (void)unused;
    if (status != WGPUMapAsyncStatus_Success)
        fail("cannot read the picture", message);
    ((coral *)self)->mapped = true;
}

static void pump(const coral *self)
{
    wgpuInstanceProcessEvents(self->instance);
    usleep(1000);
}

static void open_gpu(coral *self)
{
    const WGPUCallbackMode mode = WGPUCallbackMode_AllowProcessEvents;
    self->instance = wgpuCreateInstance(NULL);
    if (!self->instance)
        fail("WebGPU is not available", TEXT("no instance"));

    wgpuInstanceRequestAdapter(
        self->instance,
        &(WGPURequestAdapterOptions){.powerPreference = WGPUPowerPreference_HighPerformance},
        (WGPURequestAdapterCallbackInfo){.mode = mode, .callback = on_adapter, .userdata1 = self});
    while (!self->adapter)
        pump(self);
    wgpuAdapterRequestDevice(
        self->adapter, NULL,
        (WGPURequestDeviceCallbackInfo){.mode = mode, .callback = on_device, .userdata1 = self});
    while (!self->device)
        pump(self);
    self->queue = wgpuDeviceGetQueue(self->device);

    WGPUShaderSourceWGSL source = {{.sType = WGPUSType_ShaderSourceWGSL}, TEXT(shader_source)};
    self->shader = wgpuDeviceCreateShaderModule(
        self->device, &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain});
    for (int i = 0; i < 2; i++)
        self->cells[i] = wgpuDeviceCreateBuffer(
            self->device,
            &(WGPUBufferDescriptor){.usage = WGPUBufferUsage_Storage, .size = CELL_BYTES});
}

static void close_gpu(const coral *self)
{
    wgpuBufferRelease(self->cells[0]);
    wgpuBufferRelease(self->cells[1]);
    wgpuShaderModuleRelease(self->shader);
    wgpuQueueRelease(self->queue);
    wgpuDeviceRelease(self->device);
    wgpuAdapterRelease(self->adapter);
    wgpuInstanceRelease(self->instance);
}

/* Takes over `layout`. Either buffer may be NULL, if the shader does not use it. */
static WGPUBindGroup bind(const coral *self, WGPUBindGroupLayout layout, WGPUBuffer before,
                          WGPUBuffer after)
{
    const WGPUBindGroupEntry entries[] = {
        {.binding = 0, .buffer = before, .size = CELL_BYTES},
        {.binding = 1, .buffer = after, .size = CELL_BYTES},
    };
    const WGPUBindGroupDescriptor descriptor = {
        .layout = layout,
        .entries = before ? entries : entries + 1,
        .entryCount = before && after ? 2 : 1,
    };
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(self->device, &descriptor);
    wgpuBindGroupLayoutRelease(layout);
    return group;
}

/* Takes over `encoder`. */
static void submit(const coral *self, WGPUCommandEncoder encoder)
{
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuQueueSubmit(self->queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
}

/* One submission, which takes the two `groups` in turn. */
static void compute(const coral *self, WGPUComputePipeline pipeline, const WGPUBindGroup *groups,
                    int steps)
{
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(self->device, NULL);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    for (int step = 0; step < steps; step++) {
        wgpuComputePassEncoderSetBindGroup(pass, 0, groups[step % 2], 0, NULL);
        wgpuComputePassEncoderDispatchWorkgroups(pass, COLUMNS / GROUP, ROWS / GROUP, 1);
    }
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    submit(self, encoder);
}

static WGPUComputePipeline compute_pipeline(const coral *self, const char *entry)
{
    const WGPUComputePipelineDescriptor descriptor = {
        .compute = {.module = self->shader, .entryPoint = TEXT(entry)},
    };
    return wgpuDeviceCreateComputePipeline(self->device, &descriptor);
}

static void seed(const coral *self)
{
    WGPUComputePipeline pipeline = compute_pipeline(self, "seed");
    WGPUBindGroup group =
        bind(self, wgpuComputePipelineGetBindGroupLayout(pipeline, 0), NULL, self->cells[0]);
    compute(self, pipeline, &group, 1);
    wgpuBindGroupRelease(group);
    wgpuComputePipelineRelease(pipeline);
}

static void grow(const coral *self, long submissions)
{
    WGPUComputePipeline pipeline = compute_pipeline(self, "grow");
    WGPUBindGroup groups[2];
    for (int i = 0; i < 2; i++)
        groups[i] = bind(self, wgpuComputePipelineGetBindGroupLayout(pipeline, 0), self->cells[i],
                         self->cells[1 - i]);
    for (long i = 0; i < submissions; i++)
        compute(self, pipeline, groups, STEPS_PER_SUBMISSION);
    wgpuBindGroupRelease(groups[0]);
    wgpuBindGroupRelease(groups[1]);
    wgpuComputePipelineRelease(pipeline);
}

static void draw(const coral *self, WGPUCommandEncoder encoder, WGPUTexture target)
{
    const WGPUColorTargetState color = {.format = wgpuTextureGetFormat(target),
                                        .writeMask = WGPUColorWriteMask_All};
    const WGPUFragmentState fragment = {
        .module = self->shader, .entryPoint = TEXT("shade"), .targetCount = 1, .targets = &color};
    const WGPURenderPipelineDescriptor descriptor = {
        .vertex = {.module = self->shader, .entryPoint = TEXT("cover")},
        .primitive = {.topology = WGPUPrimitiveTopology_TriangleList},
        .multisample = {.count = 1, .mask = ~0U},
        .fragment = &fragment,
    };
    WGPURenderPipeline pipeline = wgpuDeviceCreateRenderPipeline(self->device, &descriptor);
    WGPUBindGroup group =
        bind(self, wgpuRenderPipelineGetBindGroupLayout(pipeline, 0), self->cells[0], NULL);

    const WGPURenderPassColorAttachment attachment = {
        .view = wgpuTextureCreateView(target, NULL),
        .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
        .loadOp = WGPULoadOp_Clear,
        .storeOp = WGPUStoreOp_Store,
    };
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
        encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &attachment});
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);

    wgpuRenderPassEncoderRelease(pass);
    wgpuTextureViewRelease(attachment.view);
    wgpuBindGroupRelease(group);
    wgpuRenderPipelineRelease(pipeline);
}

/* Returns a mapped buffer with the picture in it. */
static WGPUBuffer photograph(coral *self)
{
    const WGPUTextureDescriptor picture = {
        .usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc,
        .dimension = WGPUTextureDimension_2D,
        .size = {WIDTH, HEIGHT, 1},
        .format = WGPUTextureFormat_RGBA8UnormSrgb,
        .mipLevelCount = 1,
        .sampleCount = 1,
    };
    const WGPUBufferDescriptor readback = {
        .usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
        .size = PICTURE_BYTES,
    };
    WGPUTexture target = wgpuDeviceCreateTexture(self->device, &picture);
    WGPUBuffer pixels = wgpuDeviceCreateBuffer(self->device, &readback);

    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(self->device, NULL);
    draw(self, encoder, target);
    wgpuCommandEncoderCopyTextureToBuffer(
        encoder, &(WGPUTexelCopyTextureInfo){.texture = target, .aspect = WGPUTextureAspect_All},
        &(WGPUTexelCopyBufferInfo){{.bytesPerRow = WIDTH * 4, .rowsPerImage = HEIGHT}, pixels},
        &picture.size);
    submit(self, encoder);
    wgpuTextureRelease(target);

    wgpuBufferMapAsync(pixels, WGPUMapMode_Read, 0, PICTURE_BYTES,
                       (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowProcessEvents,
                                                   .callback = on_map,
                                                   .userdata1 = self});
    while (!self->mapped)
        pump(self);
    return pixels;
}

int main(int argc, char **argv)
{
    char *rest = "";
    const long submissions = argc == 3 ? strtol(argv[2], &rest, 10) : 100;
    if (argc < 2 || argc > 3 || *rest || submissions < 0) {
        fputs("usage: coral PICTURE.png [SUBMISSIONS]\n", stderr);
        return 2;
    }

    coral self = {0};
    open_gpu(&self);
    seed(&self);
    grow(&self, submissions);
    WGPUBuffer pixels = photograph(&self);

    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = WIDTH,
                       .height = HEIGHT,
                       .format = PNG_FORMAT_RGBA,
                       .flags = PNG_IMAGE_FLAG_FAST};
    if (!png_image_write_to_file(&image, argv[1], false,
                                 wgpuBufferGetConstMappedRange(pixels, 0, PICTURE_BYTES), 0, NULL))
        fail(argv[1], TEXT(image.message));
    wgpuBufferRelease(pixels);

    WGPUAdapterInfo info = {0};
    wgpuAdapterGetInfo(self.adapter, &info);
    printf("%ld steps on %.*s\n", submissions * STEPS_PER_SUBMISSION, (int)info.device.length,
           info.device.data);
    wgpuAdapterInfoFreeMembers(info);
    close_gpu(&self);
    return EXIT_SUCCESS;
}
