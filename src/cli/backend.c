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
    if (dlsym(library, "wgpuDeviceTick"))
        return UL_ABI_DAWN;
    if (dlsym(library, "wgpuHasInstanceFeature") && dlsym(library, "wgpuBufferReadMappedRange"))
        return UL_ABI_29;
    if (dlsym(library, "wgpuGetInstanceCapabilities") &&
        dlsym(library, "wgpuQueueGetTimestampPeriod") &&
        dlsym(library, "wgpuRenderPassEncoderSetPushConstants"))
        return UL_ABI_27;
    return 0;
}

static ul_phrase name_version(const char *path, uint32_t version)
{
    static const char remedy[] = "use wgpu-native 27.0.4 or 29 (wgpu-py 0.31 or later)";
    if (!version) /* A build from source reports none. */
        return ul_phrase_format("%s has an ABI that unlost does not know; %s", path, remedy);
    return ul_phrase_format("%s is wgpu-native %u.%u.%u, whose ABI unlost does not know; %s", path,
                            version >> 24, version >> 16 & 255, version >> 8 & 255, remedy);
}

bool ul_library_open(const char *path, ul_library *found, ul_phrase *fault)
{
    /* A name without a slash would be searched for. */
    *found = (ul_library){.path = ul_path_format("%s%s", strchr(path, '/') ? "" : "./", path)};
    void *library = dlopen(found->path.text, RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        *fault = ul_phrase_format("cannot load the backend: %s", dlerror());
        return false;
    }
    found->abi = abi_by_exports(library);
    found->is_layer = dlsym(library, "unlost_device_is_guarded") != NULL;
    if (found->is_layer || found->abi == UL_ABI_DAWN)
        return true;

    uint32_t (*get_version)(void) = (uint32_t (*)(void))dlsym(library, "wgpuGetVersion");
    if (!get_version) {
        *fault = ul_phrase_format(dlsym(library, "wgpuCreateInstance")
                                      ? "%s is neither wgpu-native nor Dawn"
                                      : "%s is not a WebGPU library: it has no wgpuCreateInstance",
                                  path);
        return false;
    }
    const int major = (int)(get_version() >> 24);
    *fault = name_version(path, major ? get_version() : 0);
    return found->abi && (!major || major == found->abi);
}

ul_library ul_library_at(const char *path)
{
    ul_library library;
    ul_phrase fault;
    if (!ul_library_open(path, &library, &fault))
        UL_FAIL(UL_EXIT_SETUP, "%s", fault.text);
    return library;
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
    while (!library.abi && !library.is_layer && fgets(line, sizeof line, listing)) {
        const char *found = webgpu_library_in(line);
        if (found)
            library = ul_library_at(found);
    }
    fclose(listing);
    return library;
}
