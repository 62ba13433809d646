/* Turns video memory to junk, with ordinary fills through buffers that alias what is to spoil. */
#include "vulkan/injector/state.h"

typedef struct range {
    uint64_t owner; /* A buffer or an image. */
    VkDeviceMemory memory;
    VkDeviceSize offset, size;
    VkBuffer alias; /* Only while it is being filled. */
} range;

enum {
    JUNK = 0x5a5a5a5a
};

/* Objects are mostly bound, and often destroyed, soon after they are made. The state is locked. */
static range *find(ul_victim *device, uint64_t owner)
{
    for (size_t i = device->ranges.count; i-- > 0;)
        if (UL_ARRAY_AT(range, &device->ranges, i).owner == owner)
            return &UL_ARRAY_AT(range, &device->ranges, i);
    return NULL;
}

static void add(ul_victim *device, range added)
{
    ul_injector_lock();
    range *slot = ul_array_push(&device->ranges, sizeof *slot);
    if (slot)
        *slot = added;
    else
        ul_injector_say("out of memory: a resource cannot turn to junk");
    ul_injector_unlock();
}

static void forget(ul_victim *device, uint64_t owner)
{
    ul_injector_lock();
    range *found = find(device, owner);
    if (found)
        *found = UL_ARRAY_AT(range, &device->ranges, --device->ranges.count);
    ul_injector_unlock();
}

/* wgpu binds a buffer right after it creates it. */
static _Thread_local range unbound;

static VkResult create_buffer(VkDevice handle, const VkBufferCreateInfo *info,
                              ul_vk_allocator allocator, VkBuffer *buffer)
{
    const VkResult result =
        ul_vk_device_of(handle)->next.CreateBuffer(handle, info, allocator, buffer);
    const bool staging = info->usage == VK_BUFFER_USAGE_TRANSFER_SRC_BIT ||
                         info->usage == VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    unbound = (range){result == VK_SUCCESS && !staging ? (uint64_t)*buffer : 0, .size = info->size};
    return result;
}

static VkResult bind_buffer(VkDevice handle, VkBuffer buffer, VkDeviceMemory memory,
                            VkDeviceSize offset)
{
    ul_victim *device = ul_victim_of(handle);
    const VkResult result = device->vk.next.BindBufferMemory(handle, buffer, memory, offset);
    if (result == VK_SUCCESS && unbound.owner == (uint64_t)buffer)
        add(device, (range){unbound.owner, memory, offset, .size = unbound.size});
    return result;
}

/* A real GPU keeps more than texels in an image's memory, and might fault on junk there. */
static VkResult bind_image(VkDevice handle, VkImage image, VkDeviceMemory memory,
                           VkDeviceSize offset)
{
    ul_victim *device = ul_victim_of(handle);
    const VkResult result = device->vk.next.BindImageMemory(handle, image, memory, offset);
    if (result == VK_SUCCESS && device->vk.is_software) {
        VkMemoryRequirements needs;
        device->vk.next.GetImageMemoryRequirements(handle, image, &needs);
        add(device, (range){(uint64_t)image, memory, offset, .size = needs.size});
    }
    return result;
}

static void destroy_buffer(VkDevice handle, VkBuffer buffer, ul_vk_allocator allocator)
{
    ul_victim *device = ul_victim_of(handle);
    forget(device, (uint64_t)buffer);
    device->vk.next.DestroyBuffer(handle, buffer, allocator);
}

static void destroy_image(VkDevice handle, VkImage image, ul_vk_allocator allocator)
{
    ul_victim *device = ul_victim_of(handle);
    forget(device, (uint64_t)image);
    device->vk.next.DestroyImage(handle, image, allocator);
}

static bool record_fill(const ul_vk_device *vk, VkCommandBuffer commands, range *target)
{
    const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = target->size,
                                     .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    if (target->size < 4)
        return true;
    if (vk->next.CreateBuffer(vk->handle, &info, NULL, &target->alias) ||
        vk->next.BindBufferMemory(vk->handle, target->alias, target->memory, target->offset))
        return false;
    vk->next.CmdFillBuffer(commands, target->alias, 0, VK_WHOLE_SIZE, JUNK);
    return true;
}

static bool fill_all(ul_victim *device, VkCommandPool pool)
{
    const ul_vk_device *vk = &device->vk;
    const VkCommandBufferAllocateInfo info = {.sType =
                                                  VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = pool,
                                              .commandBufferCount = 1};
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    const VkMemoryBarrier visible = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT};
    VkCommandBuffer commands = NULL;
    const VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &commands};
    if (vk->next.AllocateCommandBuffers(vk->handle, &info, &commands))
        return false;
    *(void **)commands = *(void **)vk->handle; /* What the loader does for the program's own. */
    bool recorded = !vk->next.BeginCommandBuffer(commands, &begin);
    UL_ARRAY_EACH (range, target, &device->ranges)
        recorded = recorded && record_fill(vk, commands, target);
    if (!recorded)
        return false;
    vk->next.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &visible, 0, NULL, 0,
                                NULL);
    return !vk->next.EndCommandBuffer(commands) && !vk->next.DeviceWaitIdle(vk->handle) &&
           !vk->next.QueueSubmit(device->queue, 1, &batch, VK_NULL_HANDLE) &&
           !vk->next.DeviceWaitIdle(vk->handle);
}

void ul_injector_turn_to_junk(ul_vk_device *record)
{
    ul_victim *device = (ul_victim *)record;
    /* WebGPU backends use the first queue family. */
    const VkCommandPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VkCommandPool pool = VK_NULL_HANDLE;
    if (!device->queue || device->lost)
        return;
    pthread_mutex_lock(&device->queue_lock);
    if (record->next.CreateCommandPool(record->handle, &info, NULL, &pool) ||
        !fill_all(device, pool))
        ul_injector_say("the driver would not fill its memory with junk");
    pthread_mutex_unlock(&device->queue_lock);

    record->next.DestroyCommandPool(record->handle, pool, NULL);
    UL_ARRAY_EACH (range, target, &device->ranges) {
        record->next.DestroyBuffer(record->handle, target->alias, NULL);
        target->alias = VK_NULL_HANDLE;
    }
}

const ul_vk_hook ul_injector_junk_hooks[] = {
    UL_VK_HOOK(CreateBuffer, create_buffer), UL_VK_HOOK(BindBufferMemory, bind_buffer),
    UL_VK_HOOK(BindImageMemory, bind_image), UL_VK_HOOK(DestroyBuffer, destroy_buffer),
    UL_VK_HOOK(DestroyImage, destroy_image), {0},
};
