#include "cli/viewer/command_line.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/viewer/captions.h"
#include "common/units.h"

enum {
    FIRST_CODE = 1000 /* What getopt_long returns is this plus the option's index. */
};

typedef struct option_table {
    const ul_viewer_desc *desc;
    const ul_viewer_option *common;
    size_t total;
} option_table;

static const ul_viewer_option *option_at(const option_table *table, size_t index)
{
    const size_t own = table->desc->option_count;
    return index < own ? &table->desc->options[index] : &table->common[index - own];
}

static void print_help(const option_table *table)
{
    const ul_viewer_desc *desc = table->desc;
    printf("Usage: unlost %s [OPTION]... %s\n%s\n\n", desc->name, desc->operands, desc->summary);
    for (size_t i = 0; i < table->total; i++) {
        const ul_viewer_option *each = option_at(table, i);
        const int width = printf("  --%s %s", each->name, each->argument ? each->argument : "");
        printf("%*s%s\n", width < 30 ? 30 - width : 1, "", each->help);
    }
    puts("\nIn the window:");
    if (desc->controls)
        printf("%s%s", desc->controls,
               desc->controls[strlen(desc->controls) - 1] == '\n' ? "" : "\n");
    fputs(ul_viewer_controls, stdout);
}

static void read_options(const option_table *table, int argc, char **argv)
{
    struct option known[table->total + 1];
    memset(known, 0, sizeof known);
    for (size_t i = 0; i < table->total; i++) {
        const ul_viewer_option *each = option_at(table, i);
        known[i] = (struct option){each->name, each->argument != NULL, NULL, FIRST_CODE + (int)i};
    }
    argv[0] = "unlost"; /* getopt_long begins its messages with this. */
    for (int code; (code = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (code == '?')
            exit(UL_EXIT_USAGE);
        const ul_viewer_option *given = code == 'h' ? NULL : option_at(table, code - FIRST_CODE);
        if (!given || !given->value) {
            print_help(table);
            exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
        }
        *given->value = optarg ? optarg : "";
    }
}

static uint64_t frame_number(const char *flag, const char *text)
{
    uint64_t count;
    if (!ul_parse_count(text, &count) || count == 0)
        UL_FAIL(UL_EXIT_USAGE, "--%s must be a whole number from 1 to 10^18, not '%s'", flag, text);
    return count;
}

static void read_size(ul_command_line *line, const char *text)
{
    char *rest = strdupa(text);
    const char *first = strsep(&rest, "x");
    uint64_t width;
    uint64_t height;
    if (!rest || !ul_parse_count(first, &width) || !ul_parse_count(rest, &height) || !width ||
        !height || width > UNLOST_MAX_IMAGE_SIDE || height > UNLOST_MAX_IMAGE_SIDE)
        UL_FAIL(UL_EXIT_USAGE, "--size must be like 1280x720, with sides from 1 to %d, not '%s'",
                UNLOST_MAX_IMAGE_SIDE, text);
    line->width = (uint32_t)width;
    line->height = (uint32_t)height;
}

static void read_losses(ul_command_line *line, const char *text)
{
    char *rest = strdupa(text);
    for (const char *number; (number = strsep(&rest, ","));) {
        const uint64_t frame = frame_number("lose-at", number);
        if (line->frames && frame > line->frames)
            UL_FAIL(UL_EXIT_USAGE,
                    "--lose-at %" PRIu64 " is past the last frame, %" PRIu64 "; raise --frames",
                    frame, line->frames);
        if (line->loss_count == UL_MOST_LOSSES)
            UL_FAIL(UL_EXIT_USAGE, "--lose-at takes at most %d frames", UL_MOST_LOSSES);
        line->lose_at[line->loss_count++] = frame;
    }
}

void ul_command_line_read(ul_command_line *line, const ul_viewer_desc *desc, int argc, char **argv)
{
    *line = (ul_command_line){0};
    const char *frames = NULL;
    const char *size = NULL;
    const char *losses = NULL;
    const ul_viewer_option common[] = {
        {"output", "FILE.png", "open no window, and write the last frame here", &line->output},
        {"frames", "N", "stop after N frames (with --output: 1, of 1/60 s each)", &frames},
        {"size", "WxH", "in pixels (1280x720)", &size},
#ifndef UNLOST_NO_DEBUG_LOSS
        {"lose-at", "N[,N...]", "lose the device while it draws the Nth frame", &losses},
#endif
        {"help", NULL, "show this help", NULL},
    };
    read_options(&(option_table){desc, common, desc->option_count + sizeof common / sizeof *common},
                 argc, argv);

    line->operands = argv + optind;
    if ((size_t)(argc - optind) > desc->max_operands)
        UL_FAIL(UL_EXIT_USAGE, "unexpected argument '%s'; see 'unlost %s --help'",
                line->operands[desc->max_operands], desc->name);
    if (line->output && !*line->output)
        UL_FAIL(UL_EXIT_USAGE, "--output needs the name of a file");
    line->frames = frames ? frame_number("frames", frames) : line->output != NULL;
    if (size)
        read_size(line, size);
    if (losses)
        read_losses(line, losses);
}
