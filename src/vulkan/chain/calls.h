/* The calls that either layer makes or hooks. A core name also stands for its KHR alias. */
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "vulkan/chain/signature.h"

typedef const VkAllocationCallbacks *ul_vk_allocator;

/* The three kinds differ only in their create info, whose type needs a window system's headers. */
typedef VkResult (*ul_vk_create_surface)(VkInstance, const void *, ul_vk_allocator, VkSurfaceKHR *);
#ifndef VK_KHR_xlib_surface
typedef ul_vk_create_surface PFN_vkCreateXlibSurfaceKHR, PFN_vkCreateXcbSurfaceKHR,
    PFN_vkCreateWaylandSurfaceKHR;
#endif

/* clang-format off */
/* Every call of the backends' that can fail, as X(name, types of the parameters). */
#define UL_VK_SURFACE_CREATIONS(X)                                                                 \
    X(CreateXlibSurfaceKHR, VkInstance, const void *, ul_vk_allocator, VkSurfaceKHR *)             \
    X(CreateXcbSurfaceKHR, VkInstance, const void *, ul_vk_allocator, VkSurfaceKHR *)              \
    X(CreateWaylandSurfaceKHR, VkInstance, const void *, ul_vk_allocator, VkSurfaceKHR *)

#define UL_VK_FALLIBLE_INSTANCE_CALLS(X)                                                           \
    UL_VK_SURFACE_CREATIONS(X)                                                                     \
    X(CreateDebugUtilsMessengerEXT, VkInstance, const VkDebugUtilsMessengerCreateInfoEXT *,        \
      ul_vk_allocator, VkDebugUtilsMessengerEXT *)                                                 \
    X(EnumeratePhysicalDevices, VkInstance, uint32_t *, VkPhysicalDevice *)                        \
    X(EnumerateDeviceExtensionProperties, VkPhysicalDevice, const char *, uint32_t *,              \
      VkExtensionProperties *)                                                                     \
    X(GetPhysicalDeviceSurfaceSupportKHR, VkPhysicalDevice, uint32_t, VkSurfaceKHR, VkBool32 *)    \
    X(GetPhysicalDeviceSurfaceCapabilitiesKHR, VkPhysicalDevice, VkSurfaceKHR,                     \
      VkSurfaceCapabilitiesKHR *)                                                                  \
    X(GetPhysicalDeviceSurfaceFormatsKHR, VkPhysicalDevice, VkSurfaceKHR, uint32_t *,              \
      VkSurfaceFormatKHR *)                                                                        \
    X(GetPhysicalDeviceSurfacePresentModesKHR, VkPhysicalDevice, VkSurfaceKHR, uint32_t *,         \
      VkPresentModeKHR *)

#define UL_VK_CREATION(X, Type)                                                                    \
    X(Create##Type, VkDevice, const Vk##Type##CreateInfo *, ul_vk_allocator, Vk##Type *)

#define UL_VK_FALLIBLE_DEVICE_CALLS(X)                                                             \
    UL_VK_CREATION(X, Buffer) UL_VK_CREATION(X, Image) UL_VK_CREATION(X, ImageView)                \
    UL_VK_CREATION(X, Sampler) UL_VK_CREATION(X, QueryPool) UL_VK_CREATION(X, ShaderModule)        \
    UL_VK_CREATION(X, PipelineLayout) UL_VK_CREATION(X, DescriptorSetLayout)                       \
    UL_VK_CREATION(X, DescriptorPool) UL_VK_CREATION(X, CommandPool)                               \
    UL_VK_CREATION(X, Framebuffer) UL_VK_CREATION(X, RenderPass) UL_VK_CREATION(X, Fence)          \
    UL_VK_CREATION(X, Semaphore) UL_VK_CREATION(X, BufferView)                                     \
    X(CreateRenderPass2, VkDevice, const VkRenderPassCreateInfo2 *, ul_vk_allocator,               \
      VkRenderPass *)                                                                              \
    X(CreateComputePipelines, VkDevice, VkPipelineCache, uint32_t,                                 \
      const VkComputePipelineCreateInfo *, ul_vk_allocator, VkPipeline *)                          \
    X(CreateGraphicsPipelines, VkDevice, VkPipelineCache, uint32_t,                                \
      const VkGraphicsPipelineCreateInfo *, ul_vk_allocator, VkPipeline *)                         \
    X(AllocateMemory, VkDevice, const VkMemoryAllocateInfo *, ul_vk_allocator, VkDeviceMemory *)   \
    X(MapMemory, VkDevice, VkDeviceMemory, VkDeviceSize, VkDeviceSize, VkMemoryMapFlags, void **)  \
    X(FlushMappedMemoryRanges, VkDevice, uint32_t, const VkMappedMemoryRange *)                    \
    X(InvalidateMappedMemoryRanges, VkDevice, uint32_t, const VkMappedMemoryRange *)               \
    X(BindBufferMemory, VkDevice, VkBuffer, VkDeviceMemory, VkDeviceSize)                          \
    X(BindImageMemory, VkDevice, VkImage, VkDeviceMemory, VkDeviceSize)                            \
    X(AllocateDescriptorSets, VkDevice, const VkDescriptorSetAllocateInfo *, VkDescriptorSet *)    \
    X(FreeDescriptorSets, VkDevice, VkDescriptorPool, uint32_t, const VkDescriptorSet *)           \
    X(AllocateCommandBuffers, VkDevice, const VkCommandBufferAllocateInfo *, VkCommandBuffer *)    \
    X(ResetCommandPool, VkDevice, VkCommandPool, VkCommandPoolResetFlags)                          \
    X(BeginCommandBuffer, VkCommandBuffer, const VkCommandBufferBeginInfo *)                       \
    X(EndCommandBuffer, VkCommandBuffer)                                                           \
    X(QueueSubmit, VkQueue, uint32_t, const VkSubmitInfo *, VkFence)                               \
    X(DeviceWaitIdle, VkDevice)                                                                    \
    X(ResetFences, VkDevice, uint32_t, const VkFence *)                                            \
    X(GetFenceStatus, VkDevice, VkFence)                                                           \
    X(WaitForFences, VkDevice, uint32_t, const VkFence *, VkBool32, uint64_t)                      \
    X(GetSemaphoreCounterValue, VkDevice, VkSemaphore, uint64_t *)                                 \
    X(WaitSemaphores, VkDevice, const VkSemaphoreWaitInfo *, uint64_t)                             \
    X(CreateSwapchainKHR, VkDevice, const VkSwapchainCreateInfoKHR *, ul_vk_allocator,             \
      VkSwapchainKHR *)                                                                            \
    X(GetSwapchainImagesKHR, VkDevice, VkSwapchainKHR, uint32_t *, VkImage *)                      \
    X(AcquireNextImageKHR, VkDevice, VkSwapchainKHR, uint64_t, VkSemaphore, VkFence, uint32_t *)   \
    X(QueuePresentKHR, VkQueue, const VkPresentInfoKHR *)

/* What vkDestroy<Type> takes with a device and an allocator. */
#define UL_VK_DESTROYED_TYPES(X)                                                                   \
    X(Buffer) X(Image) X(ImageView) X(Sampler) X(QueryPool) X(ShaderModule) X(PipelineLayout)      \
    X(DescriptorSetLayout) X(DescriptorPool) X(CommandPool) X(Framebuffer) X(RenderPass) X(Fence)  \
    X(Semaphore) X(Pipeline) X(SwapchainKHR) X(BufferView)

/* These two lists have all the above too. Their X takes the name, and perhaps more. */
#define UL_VK_INSTANCE_CALLS(X)                                                                    \
    UL_VK_FALLIBLE_INSTANCE_CALLS(X)                                                               \
    X(DestroyInstance, ) X(DestroySurfaceKHR, ) X(EnumeratePhysicalDeviceGroups, )                 \
    X(GetPhysicalDeviceFeatures2, ) X(GetPhysicalDeviceProperties, )                               \
    X(GetPhysicalDeviceProperties2, ) X(SetDebugUtilsObjectNameEXT, )                              \
    X(CmdBeginDebugUtilsLabelEXT, ) X(CmdEndDebugUtilsLabelEXT, ) X(CmdInsertDebugUtilsLabelEXT, )

#define UL_VK_DEVICE_CALLS(X)                                                                      \
    UL_VK_FALLIBLE_DEVICE_CALLS(X)                                                                 \
    X(DestroyDevice, ) X(QueueWaitIdle, ) X(QueueSubmit2, ) X(QueueBindSparse, )                   \
    X(GetEventStatus, ) X(GetQueryPoolResults, ) X(FreeMemory, ) X(GetImageMemoryRequirements, )   \
    X(CmdDispatch, ) X(CmdDispatchBase, ) X(CmdDispatchIndirect, ) X(CmdFillBuffer, )              \
    X(CmdPipelineBarrier, ) X(FreeCommandBuffers, ) X(GetRenderAreaGranularity, )
/* clang-format on */
