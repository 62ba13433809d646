#include "vulkan/guard/device.h"

void ul_guard_load_commands(ul_guard_commands *commands, const ul_vk_device *device)
{
#define LOAD(name, ...) commands->name = (PFN_vk##name)ul_vk_look_up_next(device, "vk" #name);
    UL_GUARD_COMMANDS(LOAD)
}

#define COMMAND(name, ...)                                                                         \
    static void record_##name(UL_VK_PARAMETERS(__VA_ARGS__))                                       \
    {                                                                                              \
        const ul_guarded *device = ul_guarded_of(a);                                               \
        if (!ul_guard_is_lost(device))                                                             \
            device->commands.name(UL_VK_ARGUMENTS(__VA_ARGS__));                                   \
    }
UL_GUARD_COMMANDS(COMMAND)

#define HOOK(name, ...) UL_VK_HOOK(name, record_##name),
const ul_vk_hook ul_guard_command_hooks[] = {UL_GUARD_COMMANDS(HOOK){0}};

/* The loader looks these up by the instance, so they come here for devices of every kind. */
static bool is_flagged(const ul_vk_device *device)
{
    return device->hooked && ul_guard_is_lost((const ul_guarded *)device);
}

#define LABEL(name, ...)                                                                           \
    static void record_##name(UL_VK_PARAMETERS(__VA_ARGS__))                                       \
    {                                                                                              \
        const ul_vk_device *device = ul_vk_device_of(a);                                           \
        if (!is_flagged(device))                                                                   \
            device->instance->next.name(UL_VK_ARGUMENTS(__VA_ARGS__));                             \
    }
LABEL(CmdBeginDebugUtilsLabelEXT, VkCommandBuffer, const VkDebugUtilsLabelEXT *)
LABEL(CmdInsertDebugUtilsLabelEXT, VkCommandBuffer, const VkDebugUtilsLabelEXT *)
LABEL(CmdEndDebugUtilsLabelEXT, VkCommandBuffer)

static VkResult set_name(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
    const ul_vk_device *device = ul_vk_device_of(handle);
    if (is_flagged(device) || info->objectHandle == UL_GUARD_DUMMY(uint64_t))
        return VK_SUCCESS;
    return device->instance->next.SetDebugUtilsObjectNameEXT(handle, info);
}

const ul_vk_hook ul_guard_label_hooks[] = {
    HOOK(CmdBeginDebugUtilsLabelEXT, ) HOOK(CmdInsertDebugUtilsLabelEXT, )
        HOOK(CmdEndDebugUtilsLabelEXT, ) UL_VK_HOOK(SetDebugUtilsObjectNameEXT, set_name),
    {0},
};
