#include "layer/api/encoders.h"

#include "generated/commands.h"
#include "layer/api/call.h"
#include "layer/commands/play.h"

static ul_recording *new_stray(ul_encoder *encoder)
{
    ul_recording *recording = ul_recording_new(encoder->base.device);
    if (!recording)
        ul_out_of_memory(encoder->base.device);
    return recording;
}

ul_recording *ul_stray_begin(ul_encoder *encoder)
{
    /* A pass that never opened has had its error, and a finished bundle has no way to raise one. */
    bool raises = !ul_object_is_void(&encoder->base) &&
                  (encoder->ended || encoder->base.class->type == UL_CommandEncoder);
    return raises ? new_stray(encoder) : NULL;
}

void ul_stray_end(ul_encoder *encoder, ul_recording *recording)
{
    ul_call call = ul_call_begin(encoder->base.device);
    while (ul_call_attempt(&call))
        ul_play_stray(recording, encoder);
    ul_parts_unuse(&recording->kept);
    ul_recording_free(recording);
    ul_call_end(&call);
}

static void *new_encoder(WGPUDevice device, ul_type type, const void *descriptor)
{
    ul_encoder *encoder = ul_encoder_new(ul_as_device(device), type, descriptor);
    return encoder ? encoder : ul_out_of_memory(ul_as_device(device));
}

WGPUCommandEncoder wgpuDeviceCreateCommandEncoder(WGPUDevice device,
                                                  const WGPUCommandEncoderDescriptor *descriptor)
{
    return new_encoder(device, UL_CommandEncoder, descriptor);
}

WGPURenderBundleEncoder
wgpuDeviceCreateRenderBundleEncoder(WGPUDevice device,
                                    const WGPURenderBundleEncoderDescriptor *descriptor)
{
    return new_encoder(device, UL_RenderBundleEncoder, descriptor);
}

static void *begin_pass(ul_encoder *encoder, ul_type type, const void *descriptor)
{
    ul_recording *recording = encoder->open ? encoder->open : ul_stray_begin(encoder);
    if (!recording)
        return ul_void_object();
    if (type == UL_ComputePassEncoder)
        ul_record_CommandEncoderBeginComputePass(recording, descriptor);
    else
        ul_record_CommandEncoderBeginRenderPass(recording, descriptor);
    if (recording != encoder->open)
        ul_stray_end(encoder, recording);
    ul_encoder *pass = ul_pass_new(encoder, type);
    return pass ? pass : ul_out_of_memory(encoder->base.device);
}

WGPUComputePassEncoder
wgpuCommandEncoderBeginComputePass(WGPUCommandEncoder commandEncoder,
                                   const WGPUComputePassDescriptor *descriptor)
{
    return begin_pass(ul_as_encoder(commandEncoder), UL_ComputePassEncoder, descriptor);
}

WGPURenderPassEncoder wgpuCommandEncoderBeginRenderPass(WGPUCommandEncoder commandEncoder,
                                                        const WGPURenderPassDescriptor *descriptor)
{
    return begin_pass(ul_as_encoder(commandEncoder), UL_RenderPassEncoder, descriptor);
}

static void end_pass(ul_encoder *pass, void (*record_end)(ul_recording *))
{
    if (ul_object_is_void(&pass->base))
        return;
    if (pass->open) {
        record_end(pass->open);
    } else if (pass->ended || pass->nested || !pass->parent->open) {
        ul_recording *stray = new_stray(pass);
        if (stray) {
            record_end(stray);
            ul_stray_end(pass, stray);
        }
    }
    ul_pass_end(pass);
}

void wgpuComputePassEncoderEnd(WGPUComputePassEncoder computePassEncoder)
{
    end_pass(ul_as_encoder(computePassEncoder), ul_record_ComputePassEncoderEnd);
}

void wgpuRenderPassEncoderEnd(WGPURenderPassEncoder renderPassEncoder)
{
    end_pass(ul_as_encoder(renderPassEncoder), ul_record_RenderPassEncoderEnd);
}

static void *finish(ul_encoder *encoder, const void *descriptor)
{
    ul_device *device = encoder->base.device;
    return ul_create(device, device ? ul_encoder_finish(encoder, descriptor) : NULL, descriptor,
                     false);
}

WGPUCommandBuffer wgpuCommandEncoderFinish(WGPUCommandEncoder commandEncoder,
                                           const WGPUCommandBufferDescriptor *descriptor)
{
    return finish(ul_as_encoder(commandEncoder), descriptor);
}

WGPURenderBundle wgpuRenderBundleEncoderFinish(WGPURenderBundleEncoder renderBundleEncoder,
                                               const WGPURenderBundleDescriptor *descriptor)
{
    return finish(ul_as_encoder(renderBundleEncoder), descriptor);
}
