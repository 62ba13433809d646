/* The commands that the backends record. A flagged device drops them, since its command buffers and
 * the objects that they name may be dummies. */
#pragma once

#include "vulkan/chain/chain.h"

/* clang-format off */
#define UL_GUARD_COMMANDS(X)                                                                       \
    X(CmdBindDescriptorSets, VkCommandBuffer, VkPipelineBindPoint, VkPipelineLayout, uint32_t,     \
      uint32_t, const VkDescriptorSet *, uint32_t, const uint32_t *)                               \
    X(CmdBindIndexBuffer, VkCommandBuffer, VkBuffer, VkDeviceSize, VkIndexType)                    \
    X(CmdBindPipeline, VkCommandBuffer, VkPipelineBindPoint, VkPipeline)                           \
    X(CmdBindVertexBuffers, VkCommandBuffer, uint32_t, uint32_t, const VkBuffer *,                 \
      const VkDeviceSize *)                                                                        \
    X(CmdPushConstants, VkCommandBuffer, VkPipelineLayout, VkShaderStageFlags, uint32_t, uint32_t, \
      const void *)                                                                                \
    X(CmdSetBlendConstants, VkCommandBuffer, const float *)                                        \
    X(CmdSetScissor, VkCommandBuffer, uint32_t, uint32_t, const VkRect2D *)                        \
    X(CmdSetStencilReference, VkCommandBuffer, VkStencilFaceFlags, uint32_t)                       \
    X(CmdSetViewport, VkCommandBuffer, uint32_t, uint32_t, const VkViewport *)                     \
    X(CmdBeginRenderPass, VkCommandBuffer, const VkRenderPassBeginInfo *, VkSubpassContents)       \
    X(CmdEndRenderPass, VkCommandBuffer)                                                           \
    X(CmdDraw, VkCommandBuffer, uint32_t, uint32_t, uint32_t, uint32_t)                            \
    X(CmdDrawIndexed, VkCommandBuffer, uint32_t, uint32_t, uint32_t, int32_t, uint32_t)            \
    X(CmdDrawIndirect, VkCommandBuffer, VkBuffer, VkDeviceSize, uint32_t, uint32_t)                \
    X(CmdDrawIndexedIndirect, VkCommandBuffer, VkBuffer, VkDeviceSize, uint32_t, uint32_t)         \
    X(CmdDrawIndirectCount, VkCommandBuffer, VkBuffer, VkDeviceSize, VkBuffer, VkDeviceSize,       \
      uint32_t, uint32_t)                                                                          \
    X(CmdDrawIndexedIndirectCount, VkCommandBuffer, VkBuffer, VkDeviceSize, VkBuffer,              \
      VkDeviceSize, uint32_t, uint32_t)                                                            \
    X(CmdDispatch, VkCommandBuffer, uint32_t, uint32_t, uint32_t)                                  \
    X(CmdDispatchIndirect, VkCommandBuffer, VkBuffer, VkDeviceSize)                                \
    X(CmdCopyBuffer, VkCommandBuffer, VkBuffer, VkBuffer, uint32_t, const VkBufferCopy *)          \
    X(CmdCopyBufferToImage, VkCommandBuffer, VkBuffer, VkImage, VkImageLayout, uint32_t,           \
      const VkBufferImageCopy *)                                                                   \
    X(CmdCopyImage, VkCommandBuffer, VkImage, VkImageLayout, VkImage, VkImageLayout, uint32_t,     \
      const VkImageCopy *)                                                                         \
    X(CmdCopyImageToBuffer, VkCommandBuffer, VkImage, VkImageLayout, VkBuffer, uint32_t,           \
      const VkBufferImageCopy *)                                                                   \
    X(CmdFillBuffer, VkCommandBuffer, VkBuffer, VkDeviceSize, VkDeviceSize, uint32_t)              \
    X(CmdPipelineBarrier, VkCommandBuffer, VkPipelineStageFlags, VkPipelineStageFlags,             \
      VkDependencyFlags, uint32_t, const VkMemoryBarrier *, uint32_t,                              \
      const VkBufferMemoryBarrier *, uint32_t, const VkImageMemoryBarrier *)                       \
    X(CmdBeginQuery, VkCommandBuffer, VkQueryPool, uint32_t, VkQueryControlFlags)                  \
    X(CmdEndQuery, VkCommandBuffer, VkQueryPool, uint32_t)                                         \
    X(CmdResetQueryPool, VkCommandBuffer, VkQueryPool, uint32_t, uint32_t)                         \
    X(CmdWriteTimestamp, VkCommandBuffer, VkPipelineStageFlagBits, VkQueryPool, uint32_t)          \
    X(CmdCopyQueryPoolResults, VkCommandBuffer, VkQueryPool, uint32_t, uint32_t, VkBuffer,         \
      VkDeviceSize, VkDeviceSize, VkQueryResultFlags)                                              \
    X(CmdBeginRenderingKHR, VkCommandBuffer, const VkRenderingInfoKHR *)                           \
    X(CmdEndRenderingKHR, VkCommandBuffer)                                                         \
    X(CmdNextSubpass, VkCommandBuffer, VkSubpassContents)                                          \
    X(CmdBlitImage, VkCommandBuffer, VkImage, VkImageLayout, VkImage, VkImageLayout, uint32_t,     \
      const VkImageBlit *, VkFilter)                                                               \
    X(CmdClearDepthStencilImage, VkCommandBuffer, VkImage, VkImageLayout,                          \
      const VkClearDepthStencilValue *, uint32_t, const VkImageSubresourceRange *)                 \
    X(CmdSetDepthBounds, VkCommandBuffer, float, float)                                            \
    X(CmdSetLineWidth, VkCommandBuffer, float)                                                     \
    X(CmdSetCullModeEXT, VkCommandBuffer, VkCullModeFlags)                                         \
    X(CmdSetFrontFaceEXT, VkCommandBuffer, VkFrontFace)                                            \
    X(CmdSetPrimitiveTopologyEXT, VkCommandBuffer, VkPrimitiveTopology)                            \
    X(CmdSetDepthCompareOpEXT, VkCommandBuffer, VkCompareOp)                                       \
    X(CmdSetDepthTestEnableEXT, VkCommandBuffer, VkBool32)                                         \
    X(CmdSetDepthWriteEnableEXT, VkCommandBuffer, VkBool32)                                        \
    X(CmdSetStencilTestEnableEXT, VkCommandBuffer, VkBool32)                                       \
    X(CmdSetStencilOpEXT, VkCommandBuffer, VkStencilFaceFlags, VkStencilOp, VkStencilOp,           \
      VkStencilOp, VkCompareOp)                                                                    \
    X(UpdateDescriptorSets, VkDevice, uint32_t, const VkWriteDescriptorSet *, uint32_t,            \
      const VkCopyDescriptorSet *)
/* clang-format on */

typedef struct ul_guard_commands {
    UL_GUARD_COMMANDS(UL_VK_MEMBER)
} ul_guard_commands;

void ul_guard_load_commands(ul_guard_commands *commands, const ul_vk_device *device);
