/* Stands in for a wgpu-native whose ABI unlost does not know. */
#include <stdlib.h>
#include <wgpu.h>

WGPUInstance wgpuCreateInstance(const WGPUInstanceDescriptor *descriptor)
{
    (void)descriptor;
    abort();
}

uint32_t wgpuGetVersion(void)
{
    return 22U << 24;
}
