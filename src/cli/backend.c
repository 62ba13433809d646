#include "cli/backend.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/fail.h"

/* Each ABI is told by functions that the releases before and after it lack. */
static int abi_by_exports(void *library)
{
    if (dlsym(library, "wgpuHasInstanceFeature") && dlsym(library, "wgpuBufferReadMappedRange"))
        return 29;
    if (dlsym(library, "wgpuGetInstanceCapabilities") &&
        dlsym(library, "wgpuQueueGetTimestampPeriod") &&
        dlsym(library, "wgpuRenderPassEncoderSetPushConstants"))
        return 27;
    return 0;
}

ul_library ul_library_at(const char *path)
{
    /* A name without a slash would be searched for. */
    ul_library found = {.path = ul_path_format("%s%s", strchr(path, '/') ? "" : "./", path)};
    void *library = dlopen(found.path.text, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        UL_FAIL(UL_EXIT_SETUP, "cannot load the backend: %s", dlerror());
    if (!dlsym(library, "wgpuCreateInstance"))
        UL_FAIL(UL_EXIT_SETUP, "%s is not a WebGPU library: it has no wgpuCreateInstance", path);

    uint32_t (*get_version)(void) = (uint32_t (*)(void))dlsym(library, "wgpuGetVersion");
    if (!get_version)
        UL_FAIL(UL_EXIT_SETUP, "%s is not wgpu-native, the only backend that unlost knows", path);

    found.abi = abi_by_exports(library);
    found.is_layer = dlsym(library, "unlost_device_is_guarded") != NULL;
    /* A build from source reports no version. */
    const int major = found.is_layer ? 0 : (int)(get_version() >> 24);
    if (major && major != found.abi)
        UL_FAIL(UL_EXIT_SETUP, "%s is wgpu-native %d, whose ABI unlost does not know; use 27 or 29",
                path, major);
    if (!found.abi)
        UL_FAIL(UL_EXIT_SETUP, "%s has an ABI that unlost does not know; use wgpu-native 27 or 29",
                path);
    return found;
}

/* Resolves links, since the loader takes $ORIGIN from the file itself. */
static bool find_program(const char *name, ul_path *found)
{
    if (strchr(name, '/'))
        return realpath(name, found->text) != NULL;

    const char *search = getenv("PATH");
    char *folders = strdupa(search ? search : "/bin:/usr/bin");
    for (const char *folder; (folder = strsep(&folders, ":"));) {
        const ul_path path = ul_path_format("%s/%s", *folder ? folder : ".", name);
        struct stat file;
        if (stat(path.text, &file) == 0 && S_ISREG(file.st_mode) && access(path.text, X_OK) == 0)
            return realpath(path.text, found->text) != NULL;
    }
    return false;
}

/* What ldd says of a program: nothing for a script or a static one. */
static FILE *list_libraries(char *program)
{
    FILE *listing = tmpfile();
    if (!listing)
        return NULL;

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(listing), STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t ldd;
    if (posix_spawn(&ldd, "/usr/bin/ldd", &actions, NULL, (char *[]){"ldd", program, NULL},
                    environ) == 0)
        waitpid(ldd, NULL, 0);
    posix_spawn_file_actions_destroy(&actions);
    fseek(listing, 0, SEEK_SET);
    return listing;
}

/* A line is "\tNAME => PATH (ADDRESS)", "\tPATH (ADDRESS)" or "\tNAME => not found". */
static const char *webgpu_library_in(char *line)
{
    static const char *const names[] = {"libwgpu_native", "libwebgpu_dawn", "libunlost"};

    char *address = strrchr(line, '(');
    const char *arrow = strstr(line, " => ");
    if (!address || address == line)
        return NULL;
    address[-1] = '\0';

    const char *path = arrow ? arrow + strlen(" => ") : line + 1;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strncmp(basename(path), names[i], strlen(names[i])) == 0)
            return path;
    }
    return NULL;
}

ul_library ul_library_of(const char *program)
{
    ul_library library = {0};
    ul_path path;
    FILE *listing = find_program(program, &path) ? list_libraries(path.text) : NULL;
    if (!listing)
        return library;

    char line[2 * PATH_MAX];
    while (!library.abi && fgets(line, sizeof line, listing)) {
        const char *found = webgpu_library_in(line);
        if (found)
            library = ul_library_at(found);
    }
    fclose(listing);
    return library;
}
