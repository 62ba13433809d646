#include "layer/objects/sampler.h"

#include "layer/objects/plain.h"

UL_PLAIN_BUILDER(build, DeviceCreateSampler)

const ul_class ul_sampler_class = {
    UL_PLAIN_CLASS("sampler", Sampler, SamplerDescriptor, build),
    .size = sizeof(ul_object),
};
