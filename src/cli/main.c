#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/fail.h"
#include "cli/layout.h"

static const ul_command commands[] = {
    {"run", UL_RUN, ul_run, "[OPTION]... [--] PROGRAM [ARGUMENT]...",
     "Runs a program so that it survives the loss of its GPU device."},
    {"check", UL_CHECK, ul_check, "[OPTION]... [--] PROGRAM [ARGUMENT]...",
     "Runs a program unbroken, then with losses, and compares the results."},
    {"info", UL_INFO, ul_info, "[OPTION]...",
     "Shows the backend, its adapters, and whether the guard covers them."},
    {"layer", UL_LAYER, ul_layer, "BACKEND",
     "Prints the path of the build of the layer that fits a WebGPU library."},
};

/* Programs of their own, so that the other commands never load what the renderers need. */
static const struct {
    const char *name;
    const char *summary;
} viewers[] = {
    {"view", "Shows a glTF model, on a device that a key can lose."},
    {"map", "Shows a tile map, on a device that a key can lose."},
};

enum {
    COMMAND_TOTAL = sizeof commands / sizeof *commands,
    VIEWER_TOTAL = sizeof viewers / sizeof *viewers
};

static ul_path viewer_path(const char *name)
{
    return ul_path_format("%s/unlost/unlost-%s", ul_lib_folder().text, name);
}

static _Noreturn void become_viewer(const char *name, char **argv)
{
    const ul_path path = viewer_path(name);
    execv(path.text, argv);
    if (errno == ENOENT)
        UL_FAIL(UL_EXIT_SETUP, "'%s' needs a build with the renderers (UNLOST_BUILD_RENDERERS)",
                name);
    UL_FAIL(UL_EXIT_SETUP, "cannot run %s: %s", path.text, strerror(errno));
}

static void print_help(FILE *stream)
{
    fputs("Usage: unlost COMMAND [ARGUMENT]...\n"
          "Makes WebGPU programs survive the loss of their GPU device.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < COMMAND_TOTAL; i++)
        fprintf(stream, "  %-7s%s\n", commands[i].name, commands[i].summary);
    for (size_t i = 0; i < VIEWER_TOTAL; i++) {
        if (access(viewer_path(viewers[i].name).text, X_OK) == 0)
            fprintf(stream, "  %-7s%s\n", viewers[i].name, viewers[i].summary);
    }
    fputs("\nOptions:\n"
          "  -h, --help     show this help; after a command, show its options\n"
          "  -V, --version  show the version\n"
          "\nExamples:\n"
          "  unlost run -- python app.py\n"
          "  unlost run --lose-every 100 --stats -- ./game\n"
          "  unlost check --output out.png -- ./render scene.glb\n",
          stream);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return UL_EXIT_USAGE;
    }
    const char *word = argv[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0) {
        puts("unlost " UL_VERSION);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < COMMAND_TOTAL; i++) {
        if (strcmp(word, commands[i].name) == 0) {
            ul_options options;
            ul_options_read(&options, &commands[i], argc - 1, argv + 1);
            const int status = commands[i].main(&options);
            ul_options_free(&options);
            return status;
        }
    }
    for (size_t i = 0; i < VIEWER_TOTAL; i++) {
        if (strcmp(word, viewers[i].name) == 0)
            become_viewer(word, argv + 1);
    }
    UL_FAIL(UL_EXIT_USAGE, "unknown command '%s'; see 'unlost --help'", word);
}

int main(int argc, char **argv)
{
    const int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        UL_FAIL(UL_EXIT_SETUP, "cannot write to standard output: %s", strerror(errno));
    return status;
}
