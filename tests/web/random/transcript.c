/* In place of tests/random/transcript.c. The page keeps the lines, and may lose the device at any.
 *
 * A program goes by whether its calls were rejected, which a browser tells only later. So it either
 * waits to hear, or is told by the page from an earlier run, and then runs on with no wait. */
#include <emscripten/emscripten.h>
#include <stdarg.h>

#include "extras.h"
#include "program.h"
#include "steps.h"

enum {
    ASK_THE_DEVICE = -1
};

EM_JS_DEPS(transcript, "$UTF8ToString");
/* clang-format off */
EM_JS(void, test_say, (const char *line), { Module.say(UTF8ToString(line)); });
EM_JS(int, test_known_answer, (void), { return Module.knownAnswer() ?? -1; });
/* clang-format on */

void say(TEST_UNUSED program *p, const char *text, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, text);
    (void)vsnprintf(line, sizeof line, text, arguments);
    va_end(arguments);
    test_say(line);
}

void say_bytes(program *p, const char *what, const void *bytes, size_t size)
{
    uint32_t hash = 0;
    for (size_t i = 0; bytes && i < size; i++)
        hash = hash * 16777619U + ((const uint8_t *)bytes)[i];
    say(p, "  -> read %s: %zu bytes, %s %08x", what, size, bytes ? "hash" : "NULL", hash);
}

void say_error(program *p, const char *how, WGPUErrorType type, TEST_UNUSED WGPUStringView message)
{
    say(p, "  -> late: %s, type %d", how, (int)type);
}

static void on_popped(TEST_UNUSED WGPUPopErrorScopeStatus status, WGPUErrorType type,
                      TEST_UNUSED WGPUStringView message, void *to, TEST_UNUSED void *unused)
{
    *(WGPUErrorType *)to = type;
}

static WGPUErrorType pop(program *p)
{
    WGPUErrorType type = WGPUErrorType_Unknown;
    test_await(wgpuDevicePopErrorScope(
        p->gpu.device, (WGPUPopErrorScopeCallbackInfo){.mode = WGPUCallbackMode_WaitAnyOnly,
                                                       .callback = on_popped,
                                                       .userdata1 = &type}));
    return type;
}

void pop_error_scope(program *p)
{
    say(p, "  -> late: scope, type %d", (int)pop(p));
}

void watch(program *p)
{
    wgpuDevicePushErrorScope(p->gpu.device, WGPUErrorFilter_Validation);
}

bool rejected(program *p)
{
    int answer = test_known_answer();
    if (answer == ASK_THE_DEVICE)
        answer = pop(p) != WGPUErrorType_NoError;
    else
        wgpuDevicePopErrorScope(p->gpu.device, (WGPUPopErrorScopeCallbackInfo){
                                                   .mode = WGPUCallbackMode_AllowSpontaneous});
    say(p, "  -> rejected: %d", answer);
    return answer;
}

/* That tests the analysis of shaders, which is the same on every backend. */
void check_stores(TEST_UNUSED program *p, TEST_UNUSED dice *d)
{
}

static void on_device(void)
{
    test_say("The device is open");
}

static void before_final_readback(void)
{
    test_say("The final readback");
}

static void after_final_readback(TEST_UNUSED WGPUDevice device)
{
    test_say("The end");
}

EMSCRIPTEN_KEEPALIVE void run_seed(uint32_t seed)
{
    run_program(seed, NULL, false,
                &(program_hooks){on_device, before_final_readback, after_final_readback});
}
