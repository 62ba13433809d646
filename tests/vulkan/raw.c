#include "raw.h"

#include <unistd.h>

#define OK(call) assert_int_equal(call, VK_SUCCESS)

VkInstance raw_instance(const char *engine)
{
    const char *extensions[] = {"VK_KHR_surface", "VK_KHR_xlib_surface"};
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .pEngineName = engine,
                                           .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pApplicationInfo = &application,
                                       .enabledExtensionCount = TEST_COUNT(extensions),
                                       .ppEnabledExtensionNames = extensions};
    VkInstance instance = NULL;
    OK(vkCreateInstance(&info, NULL, &instance));
    return instance;
}

VkPhysicalDevice raw_adapter(VkInstance instance)
{
    uint32_t count = 0;
    VkPhysicalDevice adapter = NULL;
    OK(vkEnumeratePhysicalDevices(instance, &count, NULL));
    assert_true(count <= 1);
    if (count > 0)
        OK(vkEnumeratePhysicalDevices(instance, &count, &adapter));
    return adapter;
}

static VkResult create_device(VkPhysicalDevice adapter, VkDevice *device)
{
    const char *extension = "VK_KHR_swapchain";
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
    VkPhysicalDeviceVulkan13Features newer = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .synchronization2 = 1};
    const VkPhysicalDeviceVulkan12Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .pNext = &newer,
        .timelineSemaphore = 1};
    const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = &features,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .enabledExtensionCount = 1,
                                     .ppEnabledExtensionNames = &extension};
    return vkCreateDevice(adapter, &info, NULL, device);
}

VkResult raw_try_device(VkPhysicalDevice adapter)
{
    VkDevice device = NULL;
    const VkResult result = create_device(adapter, &device);
    if (result == VK_SUCCESS)
        vkDestroyDevice(device, NULL);
    return result;
}

static VkSemaphore create_timeline(raw_gpu *gpu)
{
    const VkSemaphoreTypeCreateInfo kind = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                            .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                        .pNext = &kind};
    VkSemaphore semaphore = VK_NULL_HANDLE;
    OK(vkCreateSemaphore(gpu->device, &info, NULL, &semaphore));
    return semaphore;
}

VkFence raw_fence(raw_gpu *gpu)
{
    const VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence = VK_NULL_HANDLE;
    OK(vkCreateFence(gpu->device, &info, NULL, &fence));
    return fence;
}

VkBuffer raw_buffer(raw_gpu *gpu, VkBufferUsageFlags usage)
{
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 4, .usage = usage};
    VkBuffer buffer = VK_NULL_HANDLE;
    OK(vkCreateBuffer(gpu->device, &info, NULL, &buffer));
    return buffer;
}

static VkResult allocate(raw_gpu *gpu, VkDeviceSize size, VkDeviceMemory *memory)
{
    VkPhysicalDeviceMemoryProperties offered;
    vkGetPhysicalDeviceMemoryProperties(gpu->adapter, &offered);
    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .allocationSize = size};
    while (!(offered.memoryTypes[info.memoryTypeIndex].propertyFlags &
             VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        info.memoryTypeIndex++;
    return vkAllocateMemory(gpu->device, &info, NULL, memory);
}

VkResult raw_try_memory(raw_gpu *gpu, VkDeviceSize size)
{
    VkDeviceMemory memory = VK_NULL_HANDLE;
    const VkResult result = allocate(gpu, size, &memory);
    if (result == VK_SUCCESS)
        vkFreeMemory(gpu->device, memory, NULL);
    return result;
}

raw_gpu raw_open(const char *engine)
{
    raw_gpu gpu = {.instance = raw_instance(engine)};
    gpu.adapter = raw_adapter(gpu.instance);
    assert_non_null(gpu.adapter);
    OK(create_device(gpu.adapter, &gpu.device));
    vkGetDeviceQueue(gpu.device, 0, 0, &gpu.queue);

    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    OK(vkCreateCommandPool(gpu.device, &pool, NULL, &gpu.pool));
    gpu.timeline = create_timeline(&gpu);
    gpu.gate = create_timeline(&gpu);

    void *mapped = NULL;
    gpu.buffer = raw_buffer(&gpu, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    OK(allocate(&gpu, 256, &gpu.memory));
    OK(vkBindBufferMemory(gpu.device, gpu.buffer, gpu.memory, 0));
    OK(vkMapMemory(gpu.device, gpu.memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    gpu.word = memset(mapped, 0, sizeof *gpu.word);
    return gpu;
}

raw_gpu raw_open_guarded(ul_watch **watch)
{
    test_guard()->arm();
    raw_gpu gpu = raw_open(RAW_WGPU);
    *watch = test_guard()->disarm();
    assert_non_null(*watch);
    return gpu;
}

void raw_close_device(raw_gpu *gpu)
{
    if (gpu->gate_value)
        pthread_join(gpu->gatekeeper, NULL);
    vkDeviceWaitIdle(gpu->device);
    vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
    vkDestroyBuffer(gpu->device, gpu->buffer, NULL);
    vkFreeMemory(gpu->device, gpu->memory, NULL);
    vkDestroySemaphore(gpu->device, gpu->gate, NULL);
    vkDestroySemaphore(gpu->device, gpu->timeline, NULL);
    vkDestroyDevice(gpu->device, NULL);
}

void raw_close(raw_gpu *gpu)
{
    raw_close_device(gpu);
    vkDestroyInstance(gpu->instance, NULL);
}

static VkCommandBuffer record_next(raw_gpu *gpu)
{
    const VkCommandBufferAllocateInfo info = {.sType =
                                                  VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = gpu->pool,
                                              .commandBufferCount = 1};
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands = NULL;
    OK(vkAllocateCommandBuffers(gpu->device, &info, &commands));
    OK(vkBeginCommandBuffer(commands, &begin));
    vkCmdFillBuffer(commands, gpu->buffer, 0, 4, (uint32_t)++gpu->submitted);
    OK(vkEndCommandBuffer(commands));
    return commands;
}

VkResult raw_submit(raw_gpu *gpu)
{
    VkCommandBuffer commands = record_next(gpu);
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkTimelineSemaphoreSubmitInfo values = {
        .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
        .waitSemaphoreValueCount = 1,
        .pWaitSemaphoreValues = &gpu->gate_value,
        .signalSemaphoreValueCount = 1,
        .pSignalSemaphoreValues = &gpu->submitted};
    const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .pNext = &values,
                               .waitSemaphoreCount = 1,
                               .pWaitSemaphores = &gpu->gate,
                               .pWaitDstStageMask = &stage,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &commands,
                               .signalSemaphoreCount = 1,
                               .pSignalSemaphores = &gpu->timeline};
    return vkQueueSubmit(gpu->queue, 1, &info, VK_NULL_HANDLE);
}

VkResult raw_submit2(raw_gpu *gpu, VkFence fence)
{
    const VkCommandBufferSubmitInfo commands = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = record_next(gpu)};
    const VkSemaphoreSubmitInfo signal = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                          .semaphore = gpu->timeline,
                                          .value = gpu->submitted,
                                          .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    const VkSubmitInfo2 info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                .commandBufferInfoCount = 1,
                                .pCommandBufferInfos = &commands,
                                .signalSemaphoreInfoCount = 1,
                                .pSignalSemaphoreInfos = &signal};
    return vkQueueSubmit2(gpu->queue, 1, &info, fence);
}

static VkResult wait_at_most(raw_gpu *gpu, uint64_t timeout)
{
    const VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                      .semaphoreCount = 1,
                                      .pSemaphores = &gpu->timeline,
                                      .pValues = &gpu->submitted};
    return vkWaitSemaphores(gpu->device, &info, timeout);
}

VkResult raw_wait(raw_gpu *gpu)
{
    return wait_at_most(gpu, UINT64_MAX);
}

VkResult raw_wait_for(raw_gpu *gpu, uint64_t milliseconds)
{
    return wait_at_most(gpu, milliseconds * 1000 * 1000);
}

uint64_t raw_finished(raw_gpu *gpu)
{
    uint64_t value = 0;
    OK(vkGetSemaphoreCounterValue(gpu->device, gpu->timeline, &value));
    return value;
}

static void *open_gate_soon(void *data)
{
    const raw_gpu *gpu = data;
    const VkSemaphoreSignalInfo info = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, .semaphore = gpu->gate, .value = 1};
    usleep(100 * 1000);
    vkSignalSemaphore(gpu->device, &info);
    return NULL;
}

void raw_delay_work(raw_gpu *gpu)
{
    gpu->gate_value = 1;
    assert_int_equal(pthread_create(&gpu->gatekeeper, NULL, open_gate_soon, gpu), 0);
}
