#include "cli/viewer/captions.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#ifdef UNLOST_NO_DEBUG_LOSS
#define LOSE_LINE ""
#define DESTROY_LINE ""
#else
#define LOSE_LINE "  L             lose the GPU device\n"
#define DESTROY_LINE "  X             destroy it, and it stays down\n"
#endif

const char ul_viewer_controls[] = LOSE_LINE DESTROY_LINE "  H             show or hide all keys\n"
                                                         "  Q, Escape     quit\n";

__attribute__((format(printf, 3, 4))) static void append(char *text, size_t size,
                                                         const char *format, ...)
{
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}

static void add_controls(ul_captions *captions, const char *lines)
{
    while (*(lines += strspn(lines, " \n"))) {
        const char *end = strchrnul(lines, '\n');
        const char *gap = memmem(lines, (size_t)(end - lines), "  ", 2);
        gap = gap ? gap : end;
        const char *action = gap + strspn(gap, " ");
        const char *line_break = *captions->keys ? "\n" : "";
        append(captions->keys, sizeof captions->keys, "%s%.*s", line_break, (int)(gap - lines),
               lines);
        append(captions->actions, sizeof captions->actions, "%s%.*s", line_break,
               (int)(end - action), action);
        lines = end;
    }
}

static void describe_device(char *text, size_t size, const unlost_engine *engine, bool in_full)
{
    WGPUDevice device = unlost_engine_device(engine);
    const unlost_counters counters = unlost_get_counters(device);
    if (counters.recoveries)
        append(text, size, "Recovered from %" PRIu64 " loss%s%s in %.0f ms\n", counters.losses,
               counters.losses == 1 ? "" : "es", counters.losses == 1 ? "" : ", the last",
               (double)counters.last_recovery_us / 1000);
    if (unlost_engine_get_info(engine).fallback)
        append(text, size, "No hardware acceleration\n");
    if (in_full)
        append(text, size, "%s\n", unlost_get_capabilities(device).adapter);
    if (*text)
        text[strlen(text) - 1] = '\0';
}

void ul_captions_write(ul_captions *captions, const unlost_engine *engine, const char *controls,
                       bool all_keys)
{
    *captions->keys = *captions->actions = *captions->status = '\0';
    add_controls(captions, all_keys ? ul_viewer_controls : LOSE_LINE "H  show all keys");
    if (all_keys && controls)
        add_controls(captions, controls);
    describe_device(captions->status, sizeof captions->status, engine, all_keys);
}
