#include <inttypes.h>
#include <stdarg.h>

#include "steps.h"

enum {
    BYTES_PER_LINE = 32
};

void say(program *p, const char *text, ...)
{
    va_list arguments;
    va_start(arguments, text);
    vfprintf(p->transcript, text, arguments);
    va_end(arguments);
    fputc('\n', p->transcript);
}

static bool all_zero(const uint8_t *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

void say_bytes(program *p, const char *what, const void *bytes, size_t size)
{
    const uint8_t *at = bytes;
    if (!at) {
        say(p, "  -> %s: NULL", what);
        return;
    }
    for (size_t line = 0; p->dump_bytes && line < size; line += BYTES_PER_LINE) {
        const size_t count = size - line < BYTES_PER_LINE ? size - line : BYTES_PER_LINE;
        if (all_zero(at + line, count))
            continue;
        fprintf(p->transcript, "  -> %s +%zu:", what, line);
        for (size_t i = 0; i < count; i++)
            fprintf(p->transcript, "%s%02x", i % 4 ? "" : " ", at[line + i]);
        fputc('\n', p->transcript);
    }

    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ at[i]) * 0x100000001b3U;
    const bool blank = all_zero(at, size);
    p->totals.reads++;
    p->totals.blank_reads += blank;
    say(p, "  -> %s: %zu bytes, %s %016" PRIx64, what, size, blank ? "all zero," : "hash", hash);
}

/* The errors that docs/dawn.md lists as worded otherwise. */
static const char *comparable(const char *text)
{
    if (!TEST_IS_DAWN)
        return text;
    if (strstr(text, "already finished") || strstr(text, "already ended"))
        return "the encoder has ended";
    if (strstr(text, "outstanding map pending") || strstr(text, "is already mapped"))
        return "the buffer is mapped, or about to be";
    return text;
}

void say_error(program *p, const char *how, WGPUErrorType type, WGPUStringView message)
{
    char text[4096];
    test_copy_text(text, sizeof text, message);
    for (char *end = strchr(text, '\n'); end; end = strchr(end, '\n'))
        *end = '|';
    p->totals.errors += type != WGPUErrorType_NoError;
    say(p, "  -> %s, type %d: %s", how, (int)type, comparable(text));
}

static void on_popped(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                      void *p, TEST_UNUSED void *unused)
{
    say_error(p, status == WGPUPopErrorScopeStatus_Success ? "scope" : "no scope", type, message);
}

void pop_error_scope(program *p)
{
    say(p, "PopErrorScope");
    wgpuDevicePopErrorScope(
        p->gpu.device, (WGPUPopErrorScopeCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                       .callback = on_popped,
                                                       .userdata1 = p});
}

void watch(program *p)
{
    p->errors_before_watch = p->totals.errors;
    if (p->scopes > 0) {
        say(p, "PushErrorScope validation");
        wgpuDevicePushErrorScope(p->gpu.device, WGPUErrorFilter_Validation);
    }
}

bool rejected(program *p)
{
    if (p->scopes > 0)
        pop_error_scope(p);
    return p->totals.errors != p->errors_before_watch;
}
