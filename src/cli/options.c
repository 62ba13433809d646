#include "cli/options.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/environment.h"
#include "cli/fail.h"
#include "common/units.h"

enum {
    LOSE_AT,
    LOSE_EVERY,
    UNPROTECTED,
    LOSSES,
    INPUT,
    OUTPUT,
    TIMEOUT,
    JSON,
    HELP,
    FLAG_TOTAL
};

static const struct {
    const char *name;
    const char *value; /* NULL: it takes none. */
    unsigned commands;
    const char *help;
} flags[FLAG_TOTAL] = {
    [LOSE_AT] = {"lose-at", "N[,N...]", UL_RUN, "inject a loss at the Nth submission"},
    [LOSE_EVERY] = {"lose-every", "N", UL_RUN, "inject a loss at every Nth submission"},
    [UNPROTECTED] = {"unprotected", NULL, UL_RUN, "inject only; recover nothing"},
    [LOSSES] = {"losses", "N", UL_CHECK, "try N points of loss, one run each (10)"},
    [INPUT] = {"input", "FILE", UL_CHECK, "standard input of every run (/dev/null)"},
    [OUTPUT] = {"output", "FILE", UL_CHECK, "compare this file too; may be repeated"},
    [TIMEOUT] = {"timeout", "TIME", UL_CHECK, "limit of a run (30s + 10 unbroken runs)"},
    [JSON] = {"json", NULL, UL_CHECK, "print the result as JSON"},
    [HELP] = {"help", NULL, UL_RUN | UL_CHECK | UL_INFO | UL_LAYER, "show this help"},
};

/* What getopt_long returns: one of these plus an index. */
enum {
    FLAG = 1000,
    SETTING = 2000,
    NEGATED = 3000
};

static bool takes_setting(const ul_command *command, const ul_setting *setting)
{
    return command->id & (UL_RUN | UL_CHECK) ||
           (command->id == UL_INFO && setting->offset == offsetof(ul_settings, backend));
}

static void print_flag(const char *prefix, const char *name, const char *value, const char *help)
{
    const int width = printf("  --%s%s %s", prefix, name, value ? value : "");
    printf("%*s%s", 30 - width, "", help);
}

static void print_help(const ul_command *command)
{
    static const char *const values[] = {
        [UL_SETTING_PATH] = "PATH",     [UL_SETTING_SWITCH] = NULL, [UL_SETTING_COUNT] = "N",
        [UL_SETTING_DURATION] = "TIME", [UL_SETTING_SIZE] = "SIZE",
    };
    printf("Usage: unlost %s %s\n%s\n\n", command->name, command->usage, command->summary);

    for (size_t i = 0; i < FLAG_TOTAL; i++) {
        if (flags[i].commands & command->id) {
            print_flag("", flags[i].name, flags[i].value, flags[i].help);
            putchar('\n');
        }
    }
    if (command->id == UL_LAYER)
        return;

    puts("\nSettings, each also a variable (--backend is UNLOST_BACKEND):");
    for (const ul_setting *each = ul_setting_table; each < ul_setting_table + UL_SETTING_TOTAL;
         each++) {
        if (!takes_setting(command, each))
            continue;
        const bool is_switch = each->kind == UL_SETTING_SWITCH;
        print_flag(is_switch ? "[no-]" : "", each->flag, values[each->kind], each->help);
        if (each->preset)
            printf(" (%s)", !is_switch ? each->preset : *each->preset == '1' ? "on" : "off");
        putchar('\n');
    }
    if (command->id != UL_INFO)
        puts("\nA TIME is like 250ms, 1.5s or 2min. A SIZE is like 64MiB, 2GB or 25% (of RAM).");
}

static _Noreturn void refuse(const char *flag, const char *expected, const char *text)
{
    UL_FAIL(UL_EXIT_USAGE, "--%s must be %s, not '%s'", flag, expected, text);
}

static uint64_t positive_count(const char *flag, const char *text)
{
    uint64_t count;
    if (!ul_parse_count(text, &count) || count == 0)
        refuse(flag, "a whole number from 1 to 10^18", text);
    return count;
}

/* The injector takes bare digits only. */
static void set_cue(const char *flag, const char *variable, const char *text, const char *commas)
{
    char *copy = strdupa(text);
    for (const char *number; (number = strsep(&copy, commas));) {
        if (strchr(number, ' '))
            refuse(flag, "written without spaces", text);
        positive_count(flag, number);
    }
    ul_set_variable(variable, text);
}

static void take_flag(ul_options *options, const ul_command *command, int index, const char *text)
{
    const char *name = flags[index].name;

    switch (index) {
    case LOSE_AT:
        set_cue(name, "UNLOST_LOSE_AT", text, ",");
        break;
    case LOSE_EVERY:
        set_cue(name, "UNLOST_LOSE_EVERY", text, "");
        break;
    case UNPROTECTED:
        options->unprotected = true;
        break;
    case LOSSES:
        options->losses = positive_count(name, text);
        break;
    case INPUT:
        options->input = text;
        break;
    case OUTPUT:
        options->outputs[options->output_count++] = text;
        break;
    case TIMEOUT:
        if (!ul_parse_duration(text, &options->timeout_ms) || options->timeout_ms == 0)
            refuse(name, "a time like 90s or 5min", text);
        break;
    case JSON:
        options->json = true;
        break;
    default:
        print_help(command);
        exit(EXIT_SUCCESS);
    }
}

static void take_setting(ul_options *options, int index, const char *text)
{
    const ul_setting *setting = &ul_setting_table[index];
    const char *expected = ul_setting_parse(setting, text, &options->settings);
    if (expected)
        refuse(setting->flag, expected, text);
    options->given[index] = text;
    ul_set_variable(setting->variable, text);
}

static void read_flags(ul_options *options, const ul_command *command, int argc, char **argv)
{
    struct option known[FLAG_TOTAL + 2 * UL_SETTING_TOTAL + 1] = {0};
    struct option *next = known;
    char negations[UL_SETTING_TOTAL][40];

    for (int i = 0; i < FLAG_TOTAL; i++) {
        if (flags[i].commands & command->id)
            *next++ = (struct option){flags[i].name, flags[i].value != NULL, NULL, FLAG + i};
    }
    for (int i = 0; i < UL_SETTING_TOTAL; i++) {
        const ul_setting *setting = &ul_setting_table[i];
        if (!takes_setting(command, setting))
            continue;
        const bool is_switch = setting->kind == UL_SETTING_SWITCH;
        *next++ = (struct option){setting->flag, !is_switch, NULL, SETTING + i};
        snprintf(negations[i], sizeof negations[i], "no-%s", setting->flag);
        if (is_switch)
            *next++ = (struct option){negations[i], no_argument, NULL, NEGATED + i};
    }

    argv[0] = "unlost"; /* getopt_long begins its messages with this. */
    for (int code; (code = getopt_long(argc, argv, "+h", known, NULL)) != -1;) {
        if (code >= NEGATED)
            take_setting(options, code - NEGATED, "0");
        else if (code >= SETTING)
            take_setting(options, code - SETTING, optarg ? optarg : "1");
        else if (code != '?')
            take_flag(options, command, code == 'h' ? HELP : code - FLAG, optarg);
        else
            exit(UL_EXIT_USAGE);
    }
}

/* The program may change its directory before the layer uses a path. */
static void make_absolute(const ul_setting *setting)
{
    const char *path = getenv(setting->variable);
    if (!path || !*path)
        return;
    char *absolute = realpath(path, NULL);
    if (!absolute)
        UL_FAIL(UL_EXIT_SETUP, "cannot use '%s' for --%s (%s): %s", path, setting->flag,
                setting->variable, strerror(errno));
    ul_set_variable(setting->variable, absolute);
    free(absolute);
}

void ul_options_read(ul_options *options, const ul_command *command, int argc, char **argv)
{
    *options = (ul_options){.losses = 10, .outputs = calloc((size_t)argc, sizeof(char *))};
    if (!options->outputs)
        UL_FAIL(UL_EXIT_SETUP, "out of memory");
    read_flags(options, command, argc, argv);
    options->operands = argv + optind;

    const int count = argc - optind;
    if (command->id == UL_INFO ? count != 0 : command->id == UL_LAYER ? count != 1 : count == 0)
        UL_FAIL(UL_EXIT_USAGE, "usage: unlost %s %s", command->name, command->usage);

    for (size_t i = 0; i < UL_SETTING_TOTAL; i++) {
        if (ul_setting_table[i].kind == UL_SETTING_PATH)
            make_absolute(&ul_setting_table[i]);
    }
    char error[512];
    if (!ul_settings_read(&options->settings, error, sizeof error))
        UL_FAIL(UL_EXIT_USAGE, "%s", error);
}

void ul_options_free(ul_options *options)
{
    free(options->outputs);
}
