/* Any error from any call, and pipelines that are always refused. */
#include <string.h>

#include "vulkan/injector/state.h"

static VkResult count_call(const char *call, const ul_error_cue *cue, uint64_t *calls)
{
    if (!cue->call || strcmp(call, cue->call) != 0)
        return VK_SUCCESS;
    ++*calls;
    if (*calls < cue->first || *calls - cue->first >= cue->count)
        return VK_SUCCESS;
    ul_injector_misbehave(cue->call, *calls);
    if (cue->result == VK_ERROR_DEVICE_LOST)
        ul_injector_lose_all(cue->call, *calls);
    return cue->result;
}

VkResult ul_injector_error(const char *call)
{
    ul_injector *state = ul_injector_lock();
    const bool after_loss = state->counters.losses > 0;
    VkResult result = count_call(call, &state->faults.error, &state->counters.named_calls);
    if (result == VK_SUCCESS && after_loss)
        result = count_call(call, &state->faults.error_after, &state->error_after_calls);
    ul_injector_unlock();
    return result;
}

#define DEVICE_CALL(name, ...)                                                                     \
    static VkResult fail_##name(UL_VK_PARAMETERS(__VA_ARGS__))                                     \
    {                                                                                              \
        const VkResult error = ul_injector_error("vk" #name);                                      \
        return error ? error : ul_victim_of(a)->inner.name(UL_VK_ARGUMENTS(__VA_ARGS__));          \
    }
UL_VK_FALLIBLE_DEVICE_CALLS(DEVICE_CALL)

#define INSTANCE_CALL(name, ...)                                                                   \
    static VkResult fail_##name(UL_VK_PARAMETERS(__VA_ARGS__))                                     \
    {                                                                                              \
        static const ul_vk_hook *const others[] = {ul_injector_adapter_hooks, NULL};               \
        const PFN_vk##name other = (PFN_vk##name)ul_vk_find_hook(others, "vk" #name);              \
        const PFN_vk##name inner = other ? other : ul_vk_instance_of(a)->next.name;                \
        const VkResult error = ul_injector_error("vk" #name);                                      \
        return error ? error : inner(UL_VK_ARGUMENTS(__VA_ARGS__));                                \
    }
UL_VK_FALLIBLE_INSTANCE_CALLS(INSTANCE_CALL)

void ul_injector_link_errors(ul_victim *device, const ul_vk_hook *const *others)
{
#define LINK(name, ...)                                                                            \
    device->inner.name = (PFN_vk##name)ul_vk_find_hook(others, "vk" #name);                        \
    device->inner.name = device->inner.name ? device->inner.name : device->vk.next.name;
    UL_VK_FALLIBLE_DEVICE_CALLS(LINK)
}

#define HOOK(name, ...) UL_VK_HOOK(name, fail_##name),
const ul_vk_hook ul_injector_error_hooks[] = {UL_VK_FALLIBLE_DEVICE_CALLS(HOOK){0}};
const ul_vk_hook ul_injector_instance_error_hooks[] = {UL_VK_FALLIBLE_INSTANCE_CALLS(HOOK){0}};

static bool is_refused(const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
    const ul_injector *state = ul_injector_lock();
    bool refused = false;
    for (uint32_t i = 0; i < count; i++)
        refused |= strcmp(stages[i].pName, state->faults.bad_pipeline) == 0;
    if (refused)
        ul_injector_misbehave("bad_pipeline", state->counters.misdeeds + 1);
    ul_injector_unlock();
    return refused;
}

static VkResult create_compute(VkDevice handle, VkPipelineCache cache, uint32_t count,
                               const VkComputePipelineCreateInfo *infos, ul_vk_allocator allocator,
                               VkPipeline *pipelines)
{
    for (uint32_t i = 0; i < count; i++)
        if (is_refused(&infos[i].stage, 1))
            return VK_ERROR_UNKNOWN;
    return ul_vk_device_of(handle)->next.CreateComputePipelines(handle, cache, count, infos,
                                                                allocator, pipelines);
}

static VkResult create_graphics(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                const VkGraphicsPipelineCreateInfo *infos,
                                ul_vk_allocator allocator, VkPipeline *pipelines)
{
    for (uint32_t i = 0; i < count; i++)
        if (is_refused(infos[i].pStages, infos[i].stageCount))
            return VK_ERROR_UNKNOWN;
    return ul_vk_device_of(handle)->next.CreateGraphicsPipelines(handle, cache, count, infos,
                                                                 allocator, pipelines);
}

const ul_vk_hook ul_injector_pipeline_hooks[] = {
    UL_VK_HOOK(CreateComputePipelines, create_compute),
    UL_VK_HOOK(CreateGraphicsPipelines, create_graphics),
    {0},
};
