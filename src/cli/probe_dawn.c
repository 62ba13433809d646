#include <stdio.h>
#include <stdlib.h>

#include "cli/probe.h"

void ul_print_version(void)
{
    printf(" (Dawn %.10s)", UL_DAWN_COMMIT);
}

static void keep_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter,
                         WGPUStringView message, void *result, void *unused)
{
    (void)status, (void)message, (void)unused;
    *(WGPUAdapter *)result = adapter;
}

/* Only the one that a program gets by default, since Dawn's C interface lists none. */
WGPUAdapter *ul_probe_adapters(WGPUInstance instance)
{
    WGPUAdapter *adapters = calloc(2, sizeof(WGPUAdapter));
    if (adapters)
        wgpuInstanceRequestAdapter(
            instance, NULL,
            (WGPURequestAdapterCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                             .callback = keep_adapter,
                                             .userdata1 = adapters});
    return adapters;
}
