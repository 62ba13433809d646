#include "cli/explain.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/backend.h"

static bool file_contains(const char *path, const char *text)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    struct stat status;
    const size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    close(file);
    if (bytes == MAP_FAILED)
        return false;
    const bool found = memmem(bytes, size, text, strlen(text)) != NULL;
    munmap(bytes, size);
    return found;
}

/* The markers are in error messages, so they outlive `strip`. */
static ul_phrase explain_built_in(const char *file)
{
    if (file_contains(file, "deno_webgpu"))
        return ul_phrase_format("%s is Deno, which has Rust's wgpu built in and no webgpu.h to go "
                                "under. unlost can protect the same JavaScript in a browser.",
                                file);
    if (file_contains(file, "wgpuQueueSubmit"))
        return ul_phrase_format("%s has wgpu-native linked in statically. Link it again with "
                                "'pkg-config --libs unlost-wrap', or CMake's unlost::wrap.",
                                file);
    return ul_phrase_format("%s has Rust's wgpu built in, which has no webgpu.h to go under. Only "
                            "programs that use wgpu-native or Dawn can be protected.",
                            file);
}

static ul_phrase explain_python(const ul_bypass *bypass)
{
    if (strncmp(basename(bypass->program), "python", strlen("python")) == 0)
        return ul_phrase_format("%s ignored PYTHONPATH, as it does with -I or -E, or loaded %s "
                                "without wgpu-py. Call unlost.enable() in the program, or pass "
                                "--backend with that library.",
                                bypass->program, bypass->library);
    return ul_phrase_format("%s is a frozen Python program, or embeds Python, and so ignores "
                            "PYTHONPATH. Call unlost.enable() in it, or pass --backend with the "
                            "wgpu-native that it was built with.",
                            bypass->program);
}

ul_phrase ul_explain_bypass(const ul_bypass *bypass)
{
    if (bypass->is_dawn)
        return ul_phrase_format(
            "%s uses Dawn other than through the webgpu.h of a shared library "
            "that it links. A C or C++ program can be linked again with an unlost "
            "that is built for its Dawn, and JavaScript can be protected in a browser.",
            bypass->program);
    if (!strstr(basename(bypass->library), "wgpu_native") &&
        (strcmp(bypass->library, bypass->program) == 0 ||
         !file_contains(bypass->library, "wgpuGetVersion")))
        return explain_built_in(bypass->library);

    /* A frozen program may have deleted its files by now. */
    ul_library library;
    ul_phrase fault;
    if (access(bypass->library, R_OK) == 0 && !ul_library_open(bypass->library, &library, &fault))
        return fault;
    if (bypass->has_python)
        return explain_python(bypass);
    return ul_phrase_format("%s opens %s by itself. Make it open the file that 'unlost layer' "
                            "prints for that library, and pass the library as --backend.",
                            bypass->program, bypass->library);
}

ul_phrase ul_explain_absence(const char *program, int status)
{
    if (status != 0)
        return ul_phrase_format("%s ended (%s) before it used the layer or Vulkan.", program,
                                ul_ending_of(status).text);
    return ul_phrase_format("%s used neither the layer nor Vulkan. If it did use WebGPU, see "
                            "whether 'unlost info' finds a Vulkan adapter.",
                            program);
}
