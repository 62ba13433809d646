#include "vulkan/injector/faults.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "vulkan/chain/calls.h"

typedef enum value_kind {
    CUES,
    NUMBER,
    AMOUNT,
    SWITCH,
    NAME,
    ERROR
} value_kind;

static const char *const expected[] = {
    [CUES] = "counts from 1, separated by commas",
    [NUMBER] = "a whole number from 1",
    [AMOUNT] = "a whole number or `always`",
    [SWITCH] = "0 or 1",
    [NAME] = "a name of 1 to 255 bytes",
    [ERROR] = "CALL:N:K:RESULT, such as vkCreateImage:2:1:-2",
};

typedef struct field {
    const char *name;
    value_kind kind;
    size_t offset;
} field;

#define FIELD(name, kind) {#name, kind, offsetof(ul_faults, name)}

static const field fields[] = {
    FIELD(submit, CUES),
    FIELD(wait, CUES),
    FIELD(present, CUES),
    FIELD(acquire, CUES),
    FIELD(swapchain, CUES),
    FIELD(call, CUES),
    FIELD(oom, CUES),
    FIELD(surface_lost, CUES),
    FIELD(late, AMOUNT),
    FIELD(killer, NUMBER),
    FIELD(watchdog, NUMBER),
    FIELD(stillborn, AMOUNT),
    FIELD(refuse, AMOUNT),
    FIELD(absent, AMOUNT),
    FIELD(max_texture, NUMBER),
    FIELD(max_storage, NUMBER),
    FIELD(max_workgroup, NUMBER),
    FIELD(oom_above, NUMBER),
    FIELD(oom_after, NUMBER),
    FIELD(exclusive, SWITCH),
    FIELD(one_device, SWITCH),
    FIELD(no_timelines, SWITCH),
    FIELD(anonymous, SWITCH),
    FIELD(log, SWITCH),
    FIELD(pose, NAME),
    FIELD(pose_after, NAME),
    FIELD(kill, CUES),
    FIELD(kill_hidden, SWITCH),
    FIELD(junk, CUES),
    FIELD(hang, CUES),
    FIELD(long_job, NUMBER),
    FIELD(reorder, NUMBER),
    FIELD(slow, AMOUNT),
    FIELD(stall, AMOUNT),
    FIELD(late_frame, CUES),
    FIELD(frameless, CUES),
    FIELD(hidden, CUES),
    FIELD(stuck_create, AMOUNT),
    FIELD(stuck_destroy, SWITCH),
    FIELD(cached, SWITCH),
    FIELD(bad_pipeline, NAME),
    FIELD(error, ERROR),
    FIELD(error_after, ERROR),
};

static const field variables[] = {
    {"UNLOST_LOSE_AT", CUES, offsetof(ul_faults, lose_at)},
    {"UNLOST_LOSE_EVERY", NUMBER, offsetof(ul_faults, lose_every)},
};

void ul_injector_say(const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *c = text; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = ' ';
    (void)fprintf(stderr, "unlost-injector: %s\n", text);
}

bool ul_cues_include(const ul_cues *cues, uint64_t count)
{
    for (size_t i = 0; i < cues->count; i++)
        if (cues->at[i] == count)
            return true;
    return false;
}

/* Returns what follows the number, or NULL if there is none. */
static const char *read_number(const char *text, uint64_t *number)
{
    if (*text < '0' || *text > '9')
        return NULL;
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return errno ? NULL : end;
}

static bool read_cues(const char *text, ul_cues *cues)
{
    /* A fault that is given twice has the cues of both. Each takes a digit and a comma at least. */
    uint64_t *room = reallocarray(cues->at, cues->count + (strlen(text) / 2) + 1, sizeof *room);
    if (!room)
        return false;
    cues->at = room;
    do {
        text = read_number(text, &room[cues->count]);
        if (!text || room[cues->count] == 0)
            return false;
        cues->count++;
    } while (*text++ == ',');
    return text[-1] == '\0';
}

static const char *read_amount(const char *text, uint64_t *amount)
{
    *amount = UL_ALWAYS;
    return strncmp(text, "always", 6) == 0 ? text + 6 : read_number(text, amount);
}

static bool read_error(const char *text, ul_error_cue *cue)
{
#define NAME_OF(name, ...) "vk" #name,
    static const char *const calls[] = {"vkCreateDevice", UL_VK_FALLIBLE_INSTANCE_CALLS(NAME_OF)
                                                              UL_VK_FALLIBLE_DEVICE_CALLS(NAME_OF)};
    const size_t length = strcspn(text, ":");
    cue->call = NULL;
    for (size_t i = 0; i < UL_COUNT(calls); i++)
        if (strlen(calls[i]) == length && memcmp(calls[i], text, length) == 0)
            cue->call = calls[i];
    uint64_t result = 0;
    text += length;
    const bool good = cue->call && *text == ':' && (text = read_number(text + 1, &cue->first)) &&
                      *text == ':' && (text = read_amount(text + 1, &cue->count)) &&
                      strncmp(text, ":-", 2) == 0 && (text = read_number(text + 2, &result));
    cue->result = -(int)(result & INT32_MAX);
    return good && !*text && cue->first > 0 && result > 0 && result <= INT32_MAX;
}

static bool read_value(const char *text, value_kind kind, void *place)
{
    switch (kind) {
    case CUES:
        return read_cues(text, place);
    case SWITCH:
        *(bool *)place = strcmp(text, "1") == 0;
        return *(bool *)place || strcmp(text, "0") == 0;
    case NAME:
        return *text && snprintf(place, UL_NAME_SIZE, "%s", text) < UL_NAME_SIZE;
    case ERROR:
        return read_error(text, place);
    case AMOUNT:
    case NUMBER:
        break;
    }
    uint64_t *number = place;
    const char *rest = kind == AMOUNT ? read_amount(text, number) : read_number(text, number);
    return rest && !*rest && (kind == AMOUNT || *number > 0);
}

static bool read_field(ul_faults *faults, const field *which, const char *text, const char *source)
{
    if (read_value(text, which->kind, (char *)faults + which->offset))
        return true;
    ul_injector_say("%s%s takes %s, not \"%.80s\"", source, which->name, expected[which->kind],
                    text);
    return false;
}

static bool read_word(ul_faults *faults, char *word, const char *source)
{
    const char *name = strsep(&word, "=");
    for (size_t i = 0; i < UL_COUNT(fields); i++)
        if (strcmp(name, fields[i].name) == 0)
            return read_field(faults, &fields[i], word ? word : "", source);
    ul_injector_say("%sthere is no fault called \"%.80s\"", source, name);
    return false;
}

static bool read_words(ul_faults *faults, const char *text, const char *source)
{
    char *copy = strdup(text ? text : "");
    bool good = copy != NULL;
    if (!good)
        ul_injector_say("%sout of memory", source);
    for (char *rest = copy; good && rest;) {
        char *word = strsep(&rest, " \t\n");
        good = !*word || read_word(faults, word, source);
    }
    free(copy);
    return good;
}

void ul_faults_free(ul_faults *faults)
{
    for (size_t i = 0; i < UL_COUNT(fields); i++)
        if (fields[i].kind == CUES)
            free(((ul_cues *)((char *)faults + fields[i].offset))->at);
    free(faults->lose_at.at);
    *faults = (ul_faults){0};
}

bool ul_faults_parse(ul_faults *faults, const char *text)
{
    *faults = (ul_faults){0};
    bool good = read_words(faults, text, "");
    if (!good)
        ul_faults_free(faults);
    return good;
}

bool ul_faults_read_environment(ul_faults *faults)
{
    *faults = (ul_faults){0};
    bool good = read_words(faults, getenv("UNLOST_FAULTS"), "injecting nothing: UNLOST_FAULTS: ");
    for (size_t i = 0; good && i < UL_COUNT(variables); i++) {
        const char *text = getenv(variables[i].name);
        good = !text || !*text || read_field(faults, &variables[i], text, "injecting nothing: ");
    }
    if (!good)
        ul_faults_free(faults);
    return good;
}
