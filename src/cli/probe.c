/* The part of `unlost info` that is a WebGPU program, linked with the layer. */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/probe.h"
#include "common/notice.h"

static int print_if_backend(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    (void)context;
    void *library = dlopen(object->dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return 0;
    const bool is_backend =
        dlsym(library, "wgpuCreateInstance") && !dlsym(library, "unlost_device_is_guarded");
    dlclose(library);
    if (is_backend) {
        printf("backend  %s", object->dlpi_name);
        ul_print_version();
        putchar('\n');
    }
    return is_backend;
}

static void keep_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                        void *result, void *done)
{
    (void)status;
    (void)message;
    *(WGPUDevice *)result = device;
    *(bool *)done = true;
}

static WGPUDevice request_device(WGPUInstance instance, WGPUAdapter adapter)
{
    WGPUDevice device = NULL;
    bool done = false;
    wgpuAdapterRequestDevice(adapter, NULL,
                             (WGPURequestDeviceCallbackInfo){
                                 .mode = WGPUCallbackMode_AllowProcessEvents,
                                 .callback = keep_device,
                                 .userdata1 = &device,
                                 .userdata2 = &done,
                             });
    while (!done)
        wgpuInstanceProcessEvents(instance);
    return device;
}

static const char *kind_of(WGPUAdapterType type)
{
    switch (type) {
    case WGPUAdapterType_DiscreteGPU:
        return "discrete GPU";
    case WGPUAdapterType_IntegratedGPU:
        return "integrated GPU";
    case WGPUAdapterType_CPU:
        return "software";
    default:
        return "unknown kind";
    }
}

static void print_line(const char *label, WGPUStringView text)
{
    if (text.data && text.length)
        printf("%-9s%.*s\n", label, (int)strnlen(text.data, text.length), text.data);
}

/* Returns false if the guard should cover this adapter and does not. */
static bool describe(WGPUInstance instance, WGPUAdapter adapter, bool *any_guarded)
{
    WGPUAdapterInfo info = {0};
    wgpuAdapterGetInfo(adapter, &info);
    const bool vulkan = info.backendType == WGPUBackendType_Vulkan;
    WGPUDevice device = vulkan ? request_device(instance, adapter) : NULL;
    const bool guarded = device && unlost_device_is_guarded(device);
    *any_guarded |= guarded;

    print_line("adapter", info.device);
    print_line("", info.description);
    printf("         %s, %s\n         guard: %s\n", vulkan ? "Vulkan" : "OpenGL",
           kind_of(info.adapterType),
           guarded   ? "active"
           : !vulkan ? "none, since it covers only Vulkan"
           : !device ? "unknown, since the adapter gave no device"
                     : "NOT ACTIVE");

    wgpuAdapterInfoFreeMembers(info);
    if (device)
        wgpuDeviceRelease(device);
    return guarded || !device;
}

int main(void)
{
    WGPUInstance instance = wgpuCreateInstance(NULL);
    if (!instance)
        return EXIT_FAILURE; /* The layer has said why. */
    dl_iterate_phdr(print_if_backend, NULL);

    WGPUAdapter *adapters = ul_probe_adapters(instance);
    if (!adapters)
        return EXIT_FAILURE;

    bool healthy = true;
    bool any_guarded = false;
    for (size_t i = 0; adapters[i]; i++) {
        healthy &= describe(instance, adapters[i], &any_guarded);
        wgpuAdapterRelease(adapters[i]);
    }
    if (healthy && !any_guarded)
        ul_notice("there is no usable Vulkan adapter, so no program would be protected; install "
                  "the loader (libvulkan.so.1) and a driver (Mesa's lavapipe needs no GPU)");
    free(adapters);
    wgpuInstanceRelease(instance);
    return healthy && any_guarded ? EXIT_SUCCESS : EXIT_FAILURE;
}
