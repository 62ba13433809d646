/* Makes a Vulkan instance under the name that a WebGPU implementation gives its engine, and so
 * stands in for a program that has one built in.
 *
 * usage: bare_vulkan ENGINE */
#include <dlfcn.h>
#include <stdlib.h>
#include <vulkan/vulkan_core.h>

int main(int argc, char **argv)
{
    void *loader = argc == 2 ? dlopen("libvulkan.so.1", RTLD_NOW) : NULL;
    if (!loader)
        return EXIT_FAILURE;
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .pEngineName = argv[1]};
    const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pApplicationInfo = &application};
    VkInstance instance;
    if (((PFN_vkCreateInstance)dlsym(loader, "vkCreateInstance"))(&info, NULL, &instance))
        return EXIT_FAILURE;
    ((PFN_vkDestroyInstance)dlsym(loader, "vkDestroyInstance"))(instance, NULL);
    return EXIT_SUCCESS;
}
