#include <stdio.h>
#include <stdlib.h>
#include <wgpu.h>

#include "cli/probe.h"

void ul_print_version(void)
{
    const unsigned version = wgpuGetVersion();
    if (version)
        printf(" (wgpu-native %u.%u.%u.%u)", version >> 24, version >> 16 & 255, version >> 8 & 255,
               version & 255);
}

WGPUAdapter *ul_probe_adapters(WGPUInstance instance)
{
    const size_t count = wgpuInstanceEnumerateAdapters(instance, NULL, NULL);
    WGPUAdapter *adapters = calloc(count + 1, sizeof(WGPUAdapter));
    if (adapters)
        wgpuInstanceEnumerateAdapters(instance, NULL, adapters);
    return adapters;
}
