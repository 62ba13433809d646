/* The part of `unlost info` that is a WebGPU program, linked with the layer. */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unlost/unlost.h>
#include <wgpu.h>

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
        const unsigned version = wgpuGetVersion();
        printf("backend  %s", object->dlpi_name);
        if (version)
            printf(" (wgpu-native %u.%u.%u.%u)", version >> 24, version >> 16 & 255,
                   version >> 8 & 255, version & 255);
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

/* Returns false if a loss on this adapter would abort a program. */
static bool describe(WGPUInstance instance, WGPUAdapter adapter)
{
    WGPUAdapterInfo info = {0};
    wgpuAdapterGetInfo(adapter, &info);
    const bool vulkan = info.backendType == WGPUBackendType_Vulkan;
    WGPUDevice device = request_device(instance, adapter);
    const bool guarded = device && unlost_device_is_guarded(device);

    print_line("adapter", info.device);
    print_line("", info.description);
    printf("         %s, %s\n         guard: %s\n", vulkan ? "Vulkan" : "OpenGL",
           kind_of(info.adapterType),
           guarded   ? "active"
           : !device ? "unknown, since the adapter gave no device"
           : vulkan  ? "NOT ACTIVE"
                     : "none, since it covers only Vulkan");

    wgpuAdapterInfoFreeMembers(info);
    if (device)
        wgpuDeviceRelease(device);
    return guarded || !device || !vulkan;
}

int main(void)
{
    WGPUInstance instance = wgpuCreateInstance(NULL);
    if (!instance)
        return EXIT_FAILURE; /* The layer has said why. */
    dl_iterate_phdr(print_if_backend, NULL);

    const size_t count = wgpuInstanceEnumerateAdapters(instance, NULL, NULL);
    WGPUAdapter *adapters = calloc(count + 1, sizeof(WGPUAdapter));
    if (!adapters)
        return EXIT_FAILURE;
    wgpuInstanceEnumerateAdapters(instance, NULL, adapters);

    bool healthy = count > 0;
    for (size_t i = 0; i < count && adapters[i]; i++) {
        healthy &= describe(instance, adapters[i]);
        wgpuAdapterRelease(adapters[i]);
    }
    if (count == 0)
        ul_notice("there is no adapter; install a Vulkan driver (Mesa's lavapipe needs no GPU)");
    free(adapters);
    wgpuInstanceRelease(instance);
    return healthy ? EXIT_SUCCESS : EXIT_FAILURE;
}
