#include "cli/result.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "cli/fail.h"

static void put_shell_word(FILE *stream, const char *word)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789%+,-./:@_";
    if (*word && strspn(word, plain) == strlen(word)) {
        fputs(word, stream);
        return;
    }
    fputc('\'', stream);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", stream);
        else
            fputc(*word, stream);
    }
    fputc('\'', stream);
}

static void put_settings(FILE *stream, const ul_options *options)
{
    for (size_t i = 0; i < UL_SETTING_TOTAL; i++) {
        const char *value = options->given[i];
        if (value && ul_setting_table[i].kind == UL_SETTING_SWITCH) {
            fprintf(stream, " --%s%s", *value == '1' ? "" : "no-", ul_setting_table[i].flag);
        } else if (value) {
            fprintf(stream, " --%s ", ul_setting_table[i].flag);
            put_shell_word(stream, value);
        }
    }
}

/* The shell command that repeats a case. The caller frees it. */
static char *command_for(const ul_case *failure, const ul_options *options)
{
    char *command = NULL;
    size_t length;
    FILE *stream = open_memstream(&command, &length);
    if (!stream)
        UL_FAIL(UL_EXIT_SETUP, "out of memory");

    put_shell_word(stream, program_invocation_name);
    fputs(" run", stream);
    put_settings(stream, options);
    fprintf(stream, " --lose-at %" PRIu64 " --", failure->lose_at);
    for (char **word = options->operands; *word; word++) {
        fputc(' ', stream);
        put_shell_word(stream, *word);
    }
    if (options->input) {
        fputs(" < ", stream);
        put_shell_word(stream, options->input);
    }
    if (fclose(stream) != 0)
        UL_FAIL(UL_EXIT_SETUP, "out of memory");
    return command;
}

static void print_text(const ul_result *result, const ul_options *options)
{
    if (result->undecided) {
        printf("Cannot tell: %s\n", result->reason.text);
        return;
    }
    for (const ul_case *each = result->cases; each < result->cases + result->case_count; each++) {
        if (each->survived)
            continue;
        printf("Loss at submission %" PRIu64 ": %s\n", each->lose_at, each->difference.text);
        if (*each->last_words.text)
            printf("  last said: %s\n", each->last_words.text);
        char *command = command_for(each, options);
        printf("  to repeat: %s\n", command);
        free(command);
    }
    printf("Survived %zu of %zu losses, spread over %" PRIu64 " submissions.\n", result->survived,
           result->case_count, result->submissions);
}

/* Prints `, "key": "text"`. Bytes that are not UTF-8 become U+FFFD. */
static void print_member(const char *key, const char *text)
{
    printf(", \"%s\": \"", key);
    while (*text) {
        const int length = mblen(text, strnlen(text, 4));
        if (length < 0)
            fputs("\\ufffd", stdout);
        else if (*text == '"' || *text == '\\')
            printf("\\%c", *text);
        else if ((unsigned char)*text < ' ')
            printf("\\u%04x", (unsigned)*text);
        else
            printf("%.*s", length, text);
        text += length < 0 ? 1 : length;
    }
    putchar('"');
}

static void print_json(const ul_result *result, const ul_options *options)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    printf("{\"verdict\": \"%s\"", result->undecided                        ? result->undecided
                                   : result->survived == result->case_count ? "survived"
                                                                            : "failed");
    if (result->undecided)
        print_member("reason", result->reason.text);
    printf(", \"submissions\": %" PRIu64 ", \"cases\": [", result->submissions);

    for (size_t i = 0; i < result->case_count; i++) {
        const ul_case *each = &result->cases[i];
        printf("%s\n  {\"lose_at\": %" PRIu64 ", \"survived\": %s", i ? "," : "", each->lose_at,
               each->survived ? "true" : "false");
        if (!each->survived) {
            char *command = command_for(each, options);
            print_member("difference", each->difference.text);
            print_member("last_said", each->last_words.text);
            print_member("command", command);
            free(command);
        }
        putchar('}');
    }
    puts("]}");
}

void ul_result_print(const ul_result *result, const ul_options *options)
{
    if (options->json)
        print_json(result, options);
    else
        print_text(result, options);
}
