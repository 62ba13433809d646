/* The page: its event loop, its console and its events. */
#include "common/clock.h"
#include "common/notice.h"
#include "layer/backend/backend.h"

#include <emscripten/console.h>
#include <emscripten/emscripten.h>
#include <emscripten/eventloop.h>
#include <stdarg.h>
#include <stdio.h>

static void (*on_wake)(void);
static bool microtask_queued;
static bool timer_set[2]; /* At once, and later, so that the one does not wait for the other. */

EM_JS_DEPS(unlost, "$callUserCallback,$UTF8ToString");

/* clang-format off */
EM_JS(void, ul_queue_microtask, (void), {
    queueMicrotask(() => callUserCallback(_ul_run_microtask));
});

/* Later, so that a listener may call into the program. */
EM_JS(void, ul_page_dispatch, (WGPUDevice device, const char *type, const char *message), {
    const event = new CustomEvent(UTF8ToString(type), {'detail': {'message': UTF8ToString(message)}});
    queueMicrotask(() => globalThis.dispatchEvent(event));
});
/* clang-format on */

EMSCRIPTEN_KEEPALIVE void ul_run_microtask(void)
{
    microtask_queued = false;
    on_wake();
    emscripten_runtime_keepalive_pop();
}

static void run_timer(void *set)
{
    *(bool *)set = false;
    on_wake();
}

void ul_backend_on_wake(void (*pump)(void))
{
    on_wake = pump;
}

void ul_backend_wake_soon(void)
{
    if (microtask_queued)
        return;
    microtask_queued = true;
    emscripten_runtime_keepalive_push();
    ul_queue_microtask();
}

void ul_backend_wake_in(uint32_t milliseconds)
{
    bool *set = &timer_set[milliseconds != 0];
    if (!*set)
        emscripten_set_timeout(run_timer, milliseconds, set);
    *set = true;
}

bool ul_backend_pause(uint64_t nanoseconds)
{
    if (emscripten_has_asyncify())
        emscripten_sleep((unsigned)(nanoseconds / UL_MILLISECOND));
    return emscripten_has_asyncify();
}

void ul_notice(const char *format, ...)
{
    char line[1024] = "unlost: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    emscripten_console_warn(line);
}
