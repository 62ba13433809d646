#include "layer/device/process.h"

#include "common/notice.h"
#include "common/presence.h"

void ul_process_count(size_t offset, uint64_t amount)
{
    _Atomic uint64_t *stats = ul_presence_self()->stats;
    switch (offset) {
#define COUNT(name)                                                                                \
    case offsetof(unlost_counters, name):                                                          \
        atomic_fetch_add_explicit(&stats[UL_STAT_##name], amount, memory_order_relaxed);           \
        break;
        UL_EACH_STAT(COUNT)
#undef COUNT
    default:
        break;
    }
}

void ul_process_note_guard(const ul_device *device)
{
    /* A forked child may make a device with its parent's instance. */
    ul_report_presence();
    if (device->gpu.watch || atomic_exchange(&ul_presence_self()->unguarded, true))
        return;
    if (device->gpu.identity.backend == WGPUBackendType_Vulkan)
        ul_notice("this device is not guarded: the Vulkan guard did not load from %s, so a "
                  "driver's loss will end this program",
                  ul_vulkan_layer_folder());
    else
        ul_notice(
            "this device is not guarded: it uses OpenGL, so a driver's loss will end this "
            "program. If Vulkan is missing, install its loader (libvulkan.so.1) and a driver");
}
