/* Calls whose every error makes wgpu panic, or give up the device and then abort. Each is tried
 * again. If it keeps failing, the device is flagged, and the call succeeds with a dummy. */
#include "vulkan/guard/device.h"

/* Defines made_NAME, which says whether the driver did the call. */
#define ESSENTIAL(name, ...)                                                                       \
    static bool made_##name(UL_VK_PARAMETERS(__VA_ARGS__))                                         \
    {                                                                                              \
        ul_guarded *device = ul_guarded_of(a);                                                     \
        VkResult result;                                                                           \
        UL_GUARD_RETRY(result, UL_GUARD_TRY(device, name, UL_VK_ARGUMENTS(__VA_ARGS__)));          \
        ul_guard_check(device, result, "vk" #name);                                                \
        return result == VK_SUCCESS;                                                               \
    }

#define ACTION(name, ...)                                                                          \
    ESSENTIAL(name, __VA_ARGS__)                                                                   \
    static VkResult hook_##name(UL_VK_PARAMETERS(__VA_ARGS__))                                     \
    {                                                                                              \
        made_##name(UL_VK_ARGUMENTS(__VA_ARGS__));                                                 \
        return VK_SUCCESS;                                                                         \
    }

#define CREATION(name, ...)                                                                        \
    ESSENTIAL(name, __VA_ARGS__)                                                                   \
    static VkResult hook_##name(UL_VK_PARAMETERS(__VA_ARGS__))                                     \
    {                                                                                              \
        if (!made_##name(a, b, c, d))                                                              \
            *d = UL_GUARD_DUMMY(__typeof__(*d));                                                   \
        return VK_SUCCESS;                                                                         \
    }

/* clang-format off */
#define ACTIONS(X)                                                                                 \
    X(FlushMappedMemoryRanges, VkDevice, uint32_t, const VkMappedMemoryRange *)                    \
    X(InvalidateMappedMemoryRanges, VkDevice, uint32_t, const VkMappedMemoryRange *)               \
    X(FreeDescriptorSets, VkDevice, VkDescriptorPool, uint32_t, const VkDescriptorSet *)           \
    X(ResetCommandPool, VkDevice, VkCommandPool, VkCommandPoolResetFlags)                          \
    X(BeginCommandBuffer, VkCommandBuffer, const VkCommandBufferBeginInfo *)

#define CREATIONS(X)                                                                               \
    UL_VK_CREATION(X, ImageView) UL_VK_CREATION(X, PipelineLayout)                                 \
    UL_VK_CREATION(X, DescriptorSetLayout)                                                         \
    UL_VK_CREATION(X, CommandPool) UL_VK_CREATION(X, Framebuffer) UL_VK_CREATION(X, RenderPass)    \
    UL_VK_CREATION(X, Fence) UL_VK_CREATION(X, BufferView)                                         \
    X(CreateRenderPass2, VkDevice, const VkRenderPassCreateInfo2 *, ul_vk_allocator, VkRenderPass *)

ACTIONS(ACTION)
CREATIONS(CREATION)
UL_VK_CREATION(CREATION, Semaphore)
UL_VK_CREATION(CREATION, DescriptorPool)
ESSENTIAL(AllocateCommandBuffers, VkDevice, const VkCommandBufferAllocateInfo *, VkCommandBuffer *)
ESSENTIAL(AllocateDescriptorSets, VkDevice, const VkDescriptorSetAllocateInfo *, VkDescriptorSet *)
/* clang-format on */

/* Its error is that of an earlier command, and leaves the buffer invalid: no use trying again. */
static VkResult end_commands(VkCommandBuffer commands)
{
    ul_guarded *device = ul_guarded_of(commands);
    ul_guard_check(device, UL_GUARD_TRY(device, EndCommandBuffer, commands), "vkEndCommandBuffer");
    return VK_SUCCESS;
}

static VkResult allocate_commands(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                                  VkCommandBuffer *commands)
{
    if (!made_AllocateCommandBuffers(handle, info, commands))
        for (uint32_t i = 0; i < info->commandBufferCount; i++)
            commands[i] = (VkCommandBuffer)&ul_guarded_of(handle)->dummy_commands;
    return VK_SUCCESS;
}

/* They may be dummies, or still at work. Dawn destroys their pool next, which frees them too. */
static void free_commands(VkDevice handle, VkCommandPool pool, uint32_t count,
                          const VkCommandBuffer *commands)
{
    const ul_guarded *device = ul_guarded_of(handle);
    if (!ul_guard_is_lost(device))
        device->vk.next.FreeCommandBuffers(handle, pool, count, commands);
}

static void get_granularity(VkDevice handle, VkRenderPass pass, VkExtent2D *granularity)
{
    *granularity = (VkExtent2D){1, 1};
    if (pass != UL_GUARD_DUMMY(VkRenderPass))
        ul_guarded_of(handle)->vk.next.GetRenderAreaGranularity(handle, pass, granularity);
}

/* wgpu goes on to another pool when one is fragmented, but panics if a new one is. */
static _Thread_local VkDescriptorPool newest_pool;

static VkResult create_descriptor_pool(VkDevice handle, const VkDescriptorPoolCreateInfo *info,
                                       ul_vk_allocator allocator, VkDescriptorPool *pool)
{
    hook_CreateDescriptorPool(handle, info, allocator, pool);
    newest_pool = *pool;
    return VK_SUCCESS;
}

static VkResult allocate_sets(VkDevice handle, const VkDescriptorSetAllocateInfo *info,
                              VkDescriptorSet *sets)
{
    ul_guarded *device = ul_guarded_of(handle);
    const bool is_new = info->descriptorPool == newest_pool;
    newest_pool = VK_NULL_HANDLE;
    const VkResult result = UL_GUARD_TRY(device, AllocateDescriptorSets, handle, info, sets);
    if (!is_new && (result == VK_ERROR_FRAGMENTED_POOL || result == VK_ERROR_OUT_OF_POOL_MEMORY))
        return VK_ERROR_FRAGMENTED_POOL;
    if (result == VK_ERROR_DEVICE_LOST)
        ul_guard_check(device, result, "vkAllocateDescriptorSets");
    if (result != VK_SUCCESS && !made_AllocateDescriptorSets(handle, info, sets))
        for (uint32_t i = 0; i < info->descriptorSetCount; i++)
            sets[i] = UL_GUARD_DUMMY(VkDescriptorSet);
    return VK_SUCCESS;
}

static VkResult create_semaphore(VkDevice handle, const VkSemaphoreCreateInfo *info,
                                 ul_vk_allocator allocator, VkSemaphore *semaphore)
{
    ul_guarded *device = ul_guarded_of(handle);
    const VkSemaphoreTypeCreateInfo *kind =
        ul_vk_find(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    const bool is_timeline = kind && kind->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
    hook_CreateSemaphore(handle, info, allocator, semaphore);
    if (!is_timeline || ul_work_add_timeline(&device->work, *semaphore, kind->initialValue))
        return VK_SUCCESS;
    if (*semaphore != UL_GUARD_DUMMY(VkSemaphore))
        device->vk.next.DestroySemaphore(handle, *semaphore, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY; /* wgpu makes its one with the device, which then fails. */
}

/* A new device would refuse the same shader, so this is a loss only if nobody takes the error. */
static bool compiled(ul_guarded *device, VkResult result, const char *call)
{
    if (result < 0 && result != VK_ERROR_DEVICE_LOST)
        ul_guard_probe(device, call);
    if (result < 0 && result != VK_ERROR_DEVICE_LOST && ul_guard_refusal &&
        !ul_guard_is_lost(device))
        *ul_guard_refusal = ul_guard_describe(call, result);
    else
        ul_guard_check(device, result, call);
    return result == VK_SUCCESS;
}

static VkResult create_shader(VkDevice handle, const VkShaderModuleCreateInfo *info,
                              ul_vk_allocator allocator, VkShaderModule *shader)
{
    ul_guarded *device = ul_guarded_of(handle);
    VkResult result;
    UL_GUARD_RETRY(result,
                   UL_GUARD_TRY(device, CreateShaderModule, handle, info, allocator, shader));
    if (!compiled(device, result, "vkCreateShaderModule"))
        *shader = UL_GUARD_DUMMY(VkShaderModule);
    return VK_SUCCESS;
}

/* wgpu makes one at a time, so a failure leaves none behind. It makes their shaders just before. */
#define PIPELINES(name, Info)                                                                      \
    static VkResult hook_##name(UL_VK_PARAMETERS(VkDevice, VkPipelineCache, uint32_t,              \
                                                 const Info *, ul_vk_allocator, VkPipeline *))     \
    {                                                                                              \
        ul_guarded *device = ul_guarded_of(a);                                                     \
        VkResult result = VK_INCOMPLETE;                                                           \
        if (!ul_guard_refusal || !*ul_guard_refusal)                                               \
            UL_GUARD_RETRY(result, UL_GUARD_TRY(device, name, a, b, c, d, e, f));                  \
        if (!compiled(device, result, "vk" #name))                                                 \
            for (uint32_t i = 0; i < c; i++)                                                       \
                f[i] = UL_GUARD_DUMMY(VkPipeline);                                                 \
        return VK_SUCCESS;                                                                         \
    }
PIPELINES(CreateComputePipelines, VkComputePipelineCreateInfo)
PIPELINES(CreateGraphicsPipelines, VkGraphicsPipelineCreateInfo)

#define DESTRUCTION(Type, first_step)                                                              \
    static void destroy_##Type(ul_guarded *device, uint64_t object)                                \
    {                                                                                              \
        first_step;                                                                                \
        if (object != UL_GUARD_DUMMY(uint64_t))                                                    \
            device->vk.next.Destroy##Type(device->vk.handle, (Vk##Type)object, NULL);              \
    }                                                                                              \
    static void hook_Destroy##Type(VkDevice handle, Vk##Type object, ul_vk_allocator allocator)    \
    {                                                                                              \
        (void)allocator;                                                                           \
        ul_cleanup_destroy(ul_guarded_of(handle), destroy_##Type, (uint64_t)object);               \
    }

/* clang-format off */
#define DESTRUCTIONS(X)                                                                            \
    X(Image, ) X(ImageView, ) X(Sampler, ) X(QueryPool, ) X(ShaderModule, ) X(PipelineLayout, )    \
    X(DescriptorSetLayout, ) X(DescriptorPool, ) X(CommandPool, ) X(Framebuffer, ) X(RenderPass, ) \
    X(BufferView, ) X(Pipeline, ) X(Fence, ul_work_forget(&device->work, object))                  \
    X(Semaphore, ul_work_forget(&device->work, object))
DESTRUCTIONS(DESTRUCTION)

#define HOOK(name, ...) UL_VK_HOOK(name, hook_##name),
#define DESTRUCTION_HOOK(Type, first_step) HOOK(Destroy##Type, )
const ul_vk_hook ul_guard_object_hooks[] = {
    UL_VK_HOOK(EndCommandBuffer, end_commands),
    UL_VK_HOOK(AllocateCommandBuffers, allocate_commands),
    UL_VK_HOOK(FreeCommandBuffers, free_commands),
    UL_VK_HOOK(GetRenderAreaGranularity, get_granularity),
    UL_VK_HOOK(CreateDescriptorPool, create_descriptor_pool),
    UL_VK_HOOK(AllocateDescriptorSets, allocate_sets),
    UL_VK_HOOK(CreateSemaphore, create_semaphore),
    UL_VK_HOOK(CreateShaderModule, create_shader),
    HOOK(CreateComputePipelines, ) HOOK(CreateGraphicsPipelines, )
    ACTIONS(HOOK) CREATIONS(HOOK) DESTRUCTIONS(DESTRUCTION_HOOK)
    {0},
};
/* clang-format on */
