#include "support/window.h"

#include <X11/Xutil.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/test.h"

enum {
    NOT_INSTALLED = 127
};

static pid_t server;

static _Noreturn void become_server(int number_out)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(number_out, STDOUT_FILENO);
    execlp("Xvfb", "Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp",
           "-noreset", (char *)NULL);
    _exit(NOT_INSTALLED);
}

bool test_display_start(void)
{
    int ends[2];
    assert_return_code(pipe(ends), 0);
    server = fork();
    assert_return_code(server, 0);
    if (server == 0)
        become_server(ends[1]);
    close(ends[1]);

    /* Xvfb picks a free display, and writes its number once it listens. */
    char name[16] = ":";
    size_t length = 1;
    while (length < sizeof name - 1 && read(ends[0], &name[length], 1) == 1 && name[length] != '\n')
        length++;
    name[length] = '\0';
    close(ends[0]);
    if (length > 1)
        return setenv("DISPLAY", name, 1) == 0;

    int status = 0;
    waitpid(server, &status, 0);
    assert_int_equal(WEXITSTATUS(status), NOT_INSTALLED);
    puts("skipped: Xvfb is not installed");
    return false;
}

void test_display_stop(void)
{
    kill(server, SIGTERM);
    waitpid(server, NULL, 0);
}

#ifdef TEST_ON_DAWN
/* Dawn may destroy a swapchain as late as its device, and needs the display and the window until
 * then. */
static Display *open_display(void)
{
    static Display *shared;
    if (!shared)
        shared = XOpenDisplay(NULL);
    return shared;
}

void test_window_close(test_window *window)
{
    XUnmapWindow(window->display, window->id);
    XSync(window->display, False);
}
#else
#define open_display() XOpenDisplay(NULL)

void test_window_close(test_window *window)
{
    XDestroyWindow(window->display, window->id);
    XCloseDisplay(window->display);
}
#endif

test_window test_window_open(uint32_t width, uint32_t height)
{
    Display *display = open_display();
    assert_non_null(display);
    const Window id =
        XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, width, height, 0, 0, 0);
    XMapWindow(display, id);
    XSync(display, False);
    return (test_window){display, id, width, height};
}

void test_window_resize(test_window *window, uint32_t width, uint32_t height)
{
    XResizeWindow(window->display, window->id, width, height);
    XSync(window->display, False);
    window->width = width;
    window->height = height;
}

WGPUSurface test_window_surface(const test_window *window, WGPUInstance instance)
{
    WGPUSurfaceSourceXlibWindow source = {
        .chain.sType = WGPUSType_SurfaceSourceXlibWindow,
        .display = window->display,
        .window = window->id,
    };
    const WGPUSurfaceDescriptor descriptor = {.nextInChain = &source.chain};
    return wgpuInstanceCreateSurface(instance, &descriptor);
}

void test_window_read(const test_window *window, uint32_t *pixels)
{
    XImage *image = XGetImage(window->display, window->id, 0, 0, window->width, window->height,
                              AllPlanes, ZPixmap);
    assert_non_null(image);
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++)
            *pixels++ = XGetPixel(image, x, y) & 0xffffff;
    }
    XDestroyImage(image);
}
