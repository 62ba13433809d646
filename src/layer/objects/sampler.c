#include "layer/objects/sampler.h"

#include "layer/device/connection.h"
#include "layer/objects/plain.h"

UL_PLAIN_BUILDER(create, DeviceCreateSampler)

/* Samplers with the same key share their code in lavapipe. */
static ul_tool_key kind_of(const WGPUSamplerDescriptor *sampler)
{
    const uint32_t LAST_LEVEL = 14;
    return (ul_tool_key){.kind = UL_TOOL_SAMPLER,
                         .format = sampler->addressModeU | sampler->addressModeV << 4 |
                                   sampler->addressModeW << 8 | sampler->magFilter << 12 |
                                   sampler->minFilter << 16 | sampler->mipmapFilter << 20 |
                                   sampler->compare << 24,
                         .samples = sampler->maxAnisotropy,
                         .variant = (sampler->lodMinClamp > 0) | (sampler->lodMaxClamp > 0) << 1 |
                                    (sampler->lodMinClamp == sampler->lodMaxClamp) << 2 |
                                    (sampler->lodMaxClamp < (float)LAST_LEVEL) << 3 |
                                    (sampler->lodMaxClamp < (float)LAST_LEVEL + 1) << 4};
}

/* For a new kind of sampler, lavapipe (26.2) moves a table that running work writes to, and may
 * sample wrongly ever after. A replay would bring that out even in a program that makes its
 * samplers first. So a software adapter's queue is left to drain. */
static void *build(ul_object *object, ul_lookup *lookup)
{
    ul_device *device = object->device;
    if (!UL_MAY_BLOCK || device->capabilities.adapter_type != WGPUAdapterType_CPU)
        return create(object, lookup);
    ul_tool_key key = kind_of(object->recipe ? object->recipe : &(WGPUSamplerDescriptor){0});
    if (ul_tool_find(device, key))
        return create(object, lookup);
    if (device->timeline.reached < device->timeline.last_index)
        ul_wait(
            device,
            (ul_until){.on_gpu = true, .index = device->timeline.last_index, .keep_lock = true});
    WGPUSampler twin = create(object, lookup);
    if (twin && !ul_trap_sprung()) {
        ul_gpu.SamplerAddRef(twin);
        ul_tool_add(device, key, UL_Sampler, twin);
    }
    return twin;
}

const ul_class ul_sampler_class = {
    UL_PLAIN_CLASS("sampler", Sampler, SamplerDescriptor, build),
    .size = sizeof(ul_object),
};
