/* Opens a backend by path, which no preload can redirect, and keeps an instance until its standard
 * input ends.
 *
 * usage: own_copy LIBRARY */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <webgpu.h>

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!library)
        return EXIT_FAILURE;
    WGPUInstance instance = ((WGPUProcCreateInstance)dlsym(library, "wgpuCreateInstance"))(NULL);
    getchar();
    ((WGPUProcInstanceRelease)dlsym(library, "wgpuInstanceRelease"))(instance);
    return EXIT_SUCCESS;
}
