/* Notes a WebGPU implementation that reaches Vulkan around the layer. Only its own process can say
 * which file it is in, and that process may be gone before the command could look. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/presence.h"

static bool came_through_the_layer(const ul_shared_report *report)
{
    const int pid = getpid();
    for (uint64_t i = ul_report_size(report); i > 0; i--)
        if (report->presences[i - 1].pid == pid)
            return true;
    return report->arrivals >= UL_MOST_PRESENCES; /* The entry that many share cannot say. */
}

/* The file that called the Vulkan loader, or NULL. */
static const char *find_caller(void)
{
    void *frames[32];
    const int depth = backtrace(frames, sizeof frames / sizeof *frames);
    const char *caller = NULL;
    bool after_loader = false;
    for (int i = 0; i < depth; i++) {
        Dl_info frame;
        if (!dladdr(frames[i], &frame))
            continue;
        if (after_loader)
            caller = frame.dli_fname;
        after_loader = strstr(frame.dli_fname, "libvulkan.so") != NULL;
    }
    return caller;
}

void ul_report_vulkan_instance(const char *engine)
{
    const bool is_dawn = engine && strcmp(engine, "Dawn") == 0;
    const bool is_wgpu = engine && strcmp(engine, "wgpu-hal") == 0;
    ul_shared_report *report = is_dawn || is_wgpu ? ul_report_attach() : NULL;
    if (!report || came_through_the_layer(report) || atomic_exchange(&report->bypass.claimed, true))
        return;

    ul_bypass *bypass = &report->bypass;
    bypass->is_dawn = is_dawn;
    bypass->has_python = dlsym(RTLD_DEFAULT, "Py_IsInitialized") != NULL;
    if (!realpath("/proc/self/exe", bypass->program))
        snprintf(bypass->program, sizeof bypass->program, "%s", program_invocation_name);
    /* dladdr gives the program itself by the name that it was started under. */
    const char *caller = find_caller();
    if (!caller || strcmp(caller, program_invocation_name) == 0 ||
        !realpath(caller, bypass->library))
        memcpy(bypass->library, bypass->program, sizeof bypass->library);
    bypass->complete = true;
}
