#include "layer/base/errors.h"

#include <assert.h>
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct scope {
    WGPUErrorFilter filter;
    ul_event *error;
} scope;

static _Thread_local ul_trap *innermost;

bool ul_trap_is_open(void)
{
    return innermost != NULL;
}

ul_trap *ul_trap_replace(ul_trap *trap)
{
    ul_trap *previous = innermost;
    innermost = trap;
    return previous;
}

void ul_trap_open(ul_trap *trap)
{
    *trap = (ul_trap){.outer = innermost};
    innermost = trap;
}

bool ul_trap_close(ul_trap *trap)
{
    assert(trap == innermost);
    bool sprung = trap->sprung;
    ul_trap_clear();
    innermost = trap->outer;
    return sprung;
}

void ul_trap_catch(WGPUErrorType type, WGPUStringView message)
{
    ul_trap *trap = innermost;
    if (!trap)
        return;
    trap->sprung = true;
    ul_event *error = ul_event_new((ul_callback){0});
    char *text = strndup(message.data ? message.data : "", ul_text_length(message));
    if (!error || !text) {
        ul_event_free(error);
        free(text);
        trap->incomplete = true;
        return;
    }
    error->outcome = (ul_outcome){.error = type, .message = text};
    *(trap->first ? &trap->last->next : &trap->first) = error;
    trap->last = error;
}

void ul_raise(WGPUErrorType type, const char *format, ...)
{
    assert(ul_trap_is_open());
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    ul_trap_catch(type, UL_TEXT(message));
}

void ul_raise_out_of_memory(void)
{
    ul_raise(WGPUErrorType_OutOfMemory, "Out of host memory");
    innermost->incomplete = true;
}

bool ul_trap_sprung(void)
{
    return innermost->sprung;
}

const char *ul_trap_message(void)
{
    return innermost->first ? innermost->first->outcome.message : "";
}

void ul_one_line(char *line, size_t size, const char *message)
{
    size_t length = 0;
    for (const char *next = message; *next && length + 1 < size; next++) {
        if (!isspace((unsigned char)next[0]))
            line[length++] = *next;
        else if (next[1] && !isspace((unsigned char)next[1]))
            line[length++] = ' ';
    }
    line[length] = '\0';
}

unlost_status ul_trap_summary(char *summary, size_t size)
{
    const ul_event *error = innermost->first;
    bool memory =
        !error || ul_error_is_about_memory(error->outcome.error, UL_TEXT(error->outcome.message));
    ul_one_line(summary, size, memory ? "out of memory" : error->outcome.message);
    return memory ? UNLOST_ERROR_OUT_OF_MEMORY : UNLOST_ERROR_RESTORE;
}

static ul_event *take_first(ul_trap *trap)
{
    ul_event *error = trap->first;
    if (error)
        trap->first = error->next;
    return error;
}

void ul_trap_clear(void)
{
    while (innermost->first)
        ul_event_free(take_first(innermost));
    innermost->sprung = innermost->incomplete = false;
}

static WGPUErrorFilter filter_for(WGPUErrorType type)
{
    if (type == WGPUErrorType_Validation)
        return WGPUErrorFilter_Validation;
    return type == WGPUErrorType_OutOfMemory ? WGPUErrorFilter_OutOfMemory
                                             : WGPUErrorFilter_Internal;
}

void ul_error_report(ul_error_sink *sink, ul_event *error)
{
    for (size_t i = sink->scopes.count; i-- > 0;) {
        scope *open = &UL_ARRAY_AT(scope, &sink->scopes, i);
        if (open->filter != filter_for(error->outcome.error))
            continue;
        if (open->error)
            ul_event_free(error);
        else
            open->error = error;
        return;
    }
    error->callback = sink->uncaptured;
    error->outcome.handle = sink->device;
    ul_event_post(error);
}

void ul_trap_report(ul_error_sink *sink)
{
    while (innermost->first)
        ul_error_report(sink, take_first(innermost));
}

ul_event *ul_trap_take_error(void)
{
    return take_first(innermost);
}

bool ul_scope_push(ul_error_sink *sink, WGPUErrorFilter filter)
{
    scope *pushed = ul_array_push(&sink->scopes, sizeof *pushed);
    if (pushed)
        *pushed = (scope){.filter = filter};
    return pushed != NULL;
}

bool ul_scope_pop(ul_error_sink *sink, ul_event **error)
{
    bool open = sink->scopes.count > 0;
    *error = open ? UL_ARRAY_AT(scope, &sink->scopes, --sink->scopes.count).error : NULL;
    return open;
}

void ul_error_sink_free(ul_error_sink *sink)
{
    UL_ARRAY_EACH (scope, open, &sink->scopes)
        ul_event_free(open->error);
    ul_array_free(&sink->scopes);
}
