/* Errors. The backend reports each on the thread that caused it, into that thread's innermost
 * *trap*. The trap's owner then decides whether the program hears of it, through our own scopes. */
#pragma once

#include "common/array.h"
#include "layer/base/events.h"

#include <unlost/error.h>

typedef struct ul_trap {
    struct ul_trap *outer;
    ul_event *first, *last;
    bool sprung;
    bool incomplete; /* The host ran out of memory, if only to keep an error. */
} ul_trap;

typedef struct ul_error_sink {
    ul_array scopes;
    ul_callback uncaptured;
    WGPUDevice device;
} ul_error_sink;

/* Copies one of the backend's messages, without its line breaks and indents. */
void ul_one_line(char *line, size_t size, const char *message);

bool ul_trap_is_open(void);
/* For a thread that works for another while that waits. Returns the innermost trap until now. */
ul_trap *ul_trap_replace(ul_trap *trap);
void ul_trap_open(ul_trap *trap);
/* Discards what was not reported, and says whether anything was caught. */
bool ul_trap_close(ul_trap *trap);

/* These act on the innermost trap. */
void ul_trap_catch(WGPUErrorType type, WGPUStringView message);
__attribute__((format(printf, 2, 3))) void ul_raise(WGPUErrorType type, const char *format, ...);
void ul_raise_out_of_memory(void);
bool ul_trap_sprung(void);
/* The first error's message, or "". */
const char *ul_trap_message(void);
/* The same on one line, for a report of ours, with its code. */
unlost_status ul_trap_summary(char *summary, size_t size);
void ul_trap_clear(void);
void ul_trap_report(ul_error_sink *sink);
/* The first error, which is then the caller's, or NULL. */
ul_event *ul_trap_take_error(void);

/* Takes over `error`, for the innermost scope that wants it or the program's callback. */
void ul_error_report(ul_error_sink *sink, ul_event *error);

/* False when memory is short. */
bool ul_scope_push(ul_error_sink *sink, WGPUErrorFilter filter);
/* False if there is no scope. `*error` is the caller's, and NULL if the scope caught nothing. */
bool ul_scope_pop(ul_error_sink *sink, ul_event **error);
void ul_error_sink_free(ul_error_sink *sink);
