#include "engine/window.h"

#include <SDL3/SDL.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SURFACE_PROPERTY "unlost.surface"

struct ul_window {
    SDL_Window *sdl;
    WGPUSurface gpu;
    bool configured; /* For the size in the surface's info. */
    char *title;
    const char *remark; /* Shown after the title. */
};

static WGPUSurface create_gpu_surface(WGPUInstance instance, SDL_Window *sdl)
{
    const SDL_PropertiesID of = SDL_GetWindowProperties(sdl);
    WGPUSurfaceSourceXlibWindow x11 = {
        .chain.sType = WGPUSType_SurfaceSourceXlibWindow,
        .display = SDL_GetPointerProperty(of, SDL_PROP_WINDOW_X11_DISPLAY_POINTER, NULL),
        .window = (uint64_t)SDL_GetNumberProperty(of, SDL_PROP_WINDOW_X11_WINDOW_NUMBER, 0),
    };
    WGPUSurfaceSourceWaylandSurface wayland = {
        .chain.sType = WGPUSType_SurfaceSourceWaylandSurface,
        .display = SDL_GetPointerProperty(of, SDL_PROP_WINDOW_WAYLAND_DISPLAY_POINTER, NULL),
        .surface = SDL_GetPointerProperty(of, SDL_PROP_WINDOW_WAYLAND_SURFACE_POINTER, NULL),
    };
    if (!x11.display && !wayland.display)
        return NULL;
    return wgpuInstanceCreateSurface(
        instance,
        &(WGPUSurfaceDescriptor){.nextInChain = x11.display ? &x11.chain : &wayland.chain});
}

static WGPUTextureFormat choose_format(WGPUSurface gpu, WGPUAdapter adapter)
{
    WGPUTextureFormat chosen = WGPUTextureFormat_Undefined;
    WGPUSurfaceCapabilities offer = {0};
    if (wgpuSurfaceGetCapabilities(gpu, adapter, &offer) != WGPUStatus_Success)
        return chosen;
    /* BGRA by preference, since a later adapter is surest to have it too. */
    for (size_t i = 0; i < offer.formatCount && chosen != WGPUTextureFormat_BGRA8Unorm; i++) {
        if (offer.formats[i] == WGPUTextureFormat_BGRA8Unorm ||
            offer.formats[i] == WGPUTextureFormat_RGBA8Unorm)
            chosen = offer.formats[i];
    }
    wgpuSurfaceCapabilitiesFreeMembers(offer);
    return chosen;
}

static void follow_size(unlost_surface *surface)
{
    unlost_surface_info *info = &surface->info;
    const uint32_t side =
        unlost_get_capabilities(info->engine->device).limits.maxTextureDimension2D;
    int width = 0;
    int height = 0;
    SDL_GetWindowSizeInPixels(surface->window->sdl, &width, &height);
    const uint32_t fitting_width = SDL_clamp((uint32_t)width, 1, side);
    const uint32_t fitting_height = SDL_clamp((uint32_t)height, 1, side);
    if (fitting_width != info->width || fitting_height != info->height)
        surface->window->configured = false;
    info->width = fitting_width;
    info->height = fitting_height;
    info->scale = SDL_max(SDL_GetWindowDisplayScale(surface->window->sdl), 1);
}

static void configure(const unlost_surface *surface)
{
    wgpuSurfaceConfigure(surface->window->gpu, &(WGPUSurfaceConfiguration){
                                                   .device = surface->info.engine->device,
                                                   .format = surface->info.format,
                                                   .usage = WGPUTextureUsage_RenderAttachment,
                                                   .width = surface->info.width,
                                                   .height = surface->info.height,
                                                   .presentMode = WGPUPresentMode_Fifo,
                                               });
}

static unlost_status open_parts(unlost_surface *surface, unlost_error *error)
{
    const unlost_surface_desc *desc = &surface->desc;
    const unlost_engine *engine = surface->info.engine;
    ul_window *window = surface->window;
    if (!(window->title = strdup(desc->title ? desc->title : "unlost")))
        return ul_fail_for_memory(error);
    window->sdl = SDL_CreateWindow(window->title, (int)desc->width, (int)desc->height,
                                   SDL_WINDOW_RESIZABLE | SDL_WINDOW_HIGH_PIXEL_DENSITY);
    if (!window->sdl)
        return unlost_fail(error, UNLOST_ERROR_IO, "cannot open a window: %s", SDL_GetError());
    SDL_SetPointerProperty(SDL_GetWindowProperties(window->sdl), SURFACE_PROPERTY, surface);
    window->gpu = create_gpu_surface(engine->instance, window->sdl);
    if (!window->gpu)
        return unlost_fail(error, UNLOST_ERROR_IO,
                           "cannot open a window: there is no X11 or Wayland display");
    surface->info.format = choose_format(window->gpu, engine->adapter);
    if (surface->info.format == WGPUTextureFormat_Undefined)
        return unlost_fail(error, UNLOST_ERROR_UNSUPPORTED,
                           "the adapter cannot present 8-bit colour to this window");
    follow_size(surface);
    return UNLOST_OK;
}

unlost_status ul_window_open(unlost_surface *surface, unlost_error *error)
{
    /* Signals and the screen saver are the program's business. */
    SDL_SetHintWithPriority(SDL_HINT_NO_SIGNAL_HANDLERS, "1", SDL_HINT_DEFAULT);
    SDL_SetHintWithPriority(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1", SDL_HINT_DEFAULT);
    if (!SDL_InitSubSystem(SDL_INIT_VIDEO))
        return unlost_fail(error, UNLOST_ERROR_IO, "cannot open a window: no display (%s)",
                           SDL_GetError());
    surface->window = calloc(1, sizeof *surface->window);
    if (!surface->window) {
        SDL_QuitSubSystem(SDL_INIT_VIDEO);
        return ul_fail_for_memory(error);
    }
    const unlost_status status = open_parts(surface, error);
    if (status != UNLOST_OK)
        ul_window_close(surface);
    return status;
}

void ul_window_close(unlost_surface *surface)
{
    ul_window *window = surface->window;
    if (window->gpu) {
        wgpuSurfaceUnconfigure(window->gpu);
        wgpuSurfaceRelease(window->gpu);
    }
    SDL_DestroyWindow(window->sdl);
    SDL_QuitSubSystem(SDL_INIT_VIDEO);
    free(window->title);
    free(window);
    surface->window = NULL;
}

void ul_window_resize(unlost_surface *surface, uint32_t width, uint32_t height)
{
    const float density = SDL_GetWindowPixelDensity(surface->window->sdl);
    SDL_SetWindowSize(surface->window->sdl, (int)SDL_roundf((float)width / density),
                      (int)SDL_roundf((float)height / density));
}

void ul_windows_fit(unlost_engine *engine, uint32_t max_side)
{
    unlost_surface *surface;
    TAILQ_FOREACH (surface, &engine->surfaces, link) {
        unlost_surface_info *info = &surface->info;
        if (!surface->window || (info->width <= max_side && info->height <= max_side))
            continue;
        info->width = SDL_min(info->width, max_side);
        info->height = SDL_min(info->height, max_side);
        ul_window_resize(surface, info->width, info->height);
        configure(surface);
    }
}

static void show_title(const ul_window *window)
{
    char *both;
    if (window->remark && asprintf(&both, "%s - %s", window->title, window->remark) >= 0) {
        SDL_SetWindowTitle(window->sdl, both);
        free(both);
    } else {
        SDL_SetWindowTitle(window->sdl, window->title);
    }
}

void ul_window_set_title(unlost_surface *surface, const char *title)
{
    char *copy = strdup(title ? title : "");
    if (!copy)
        return;
    free(surface->window->title);
    surface->window->title = copy;
    show_title(surface->window);
}

void ul_windows_set_remark(unlost_engine *engine, const char *remark)
{
    const unlost_surface *surface;
    TAILQ_FOREACH (surface, &engine->surfaces, link) {
        if (surface->window && surface->window->remark != remark) {
            surface->window->remark = remark;
            show_title(surface->window);
        }
    }
}

static bool is_hidden(const unlost_surface *surface)
{
    return surface->info.closed || SDL_GetWindowFlags(surface->window->sdl) & SDL_WINDOW_MINIMIZED;
}

void ul_window_begin_frame(unlost_surface *surface)
{
    ul_window *window = surface->window;
    unlost_engine *engine = surface->info.engine;
    if (is_hidden(surface) || !ul_device_is_here(engine))
        return;
    follow_size(surface);
    if (!window->configured)
        configure(surface);
    WGPUSurfaceTexture acquired = {0};
    wgpuSurfaceGetCurrentTexture(window->gpu, &acquired);
    surface->texture = acquired.texture;
    /* Configuring again would wipe the last frame, so a timeout is only tried again. */
    window->configured =
        acquired.texture || acquired.status == WGPUSurfaceGetCurrentTextureStatus_Timeout;
    engine->redraw |= !acquired.texture;
}

void ul_window_end_frame(unlost_surface *surface, bool show)
{
    if (!surface->texture)
        return;
    if (show)
        wgpuSurfacePresent(surface->window->gpu);
    wgpuTextureRelease(surface->texture);
    surface->texture = NULL;
}

static bool is_closed(const unlost_surface *surface)
{
    return surface->info.closed;
}

static bool all_windows(const unlost_engine *engine, bool (*test)(const unlost_surface *surface))
{
    bool any = false;
    const unlost_surface *surface;
    TAILQ_FOREACH (surface, &engine->surfaces, link) {
        if (surface->window && !test(surface))
            return false;
        any |= surface->window != NULL;
    }
    return any;
}

bool ul_windows_all_closed(const unlost_engine *engine)
{
    return all_windows(engine, is_closed);
}

bool ul_windows_all_hidden(const unlost_engine *engine)
{
    return all_windows(engine, is_hidden);
}

/* The type is zero for an event that is no input. */
static unlost_input translate(const SDL_Event *event, float density)
{
    _Static_assert(UNLOST_KEY_RIGHT == SDLK_RIGHT && UNLOST_KEY_UP == SDLK_UP, "keys are SDL's");
    _Static_assert(UNLOST_BUTTON_RIGHT == SDL_BUTTON_RMASK, "buttons are SDL's");
    switch (event->type) {
    case SDL_EVENT_MOUSE_BUTTON_DOWN:
    case SDL_EVENT_MOUSE_BUTTON_UP:
        return (unlost_input){
            .type = event->button.down ? UNLOST_INPUT_POINTER_DOWN : UNLOST_INPUT_POINTER_UP,
            .x = event->button.x * density,
            .y = event->button.y * density,
            .buttons = event->button.button <= 32 ? SDL_BUTTON_MASK(event->button.button) : 0};
    case SDL_EVENT_MOUSE_MOTION:
        return (unlost_input){.type = UNLOST_INPUT_POINTER_MOVE,
                              .x = event->motion.x * density,
                              .y = event->motion.y * density,
                              .dx = event->motion.xrel * density,
                              .dy = event->motion.yrel * density,
                              .buttons = event->motion.state};
    case SDL_EVENT_MOUSE_WHEEL:
        return (unlost_input){.type = UNLOST_INPUT_WHEEL,
                              .x = event->wheel.mouse_x * density,
                              .y = event->wheel.mouse_y * density,
                              .dx = event->wheel.x,
                              .dy = event->wheel.y};
    case SDL_EVENT_KEY_DOWN:
    case SDL_EVENT_KEY_UP:
        return (unlost_input){.type = event->key.down ? UNLOST_INPUT_KEY_DOWN : UNLOST_INPUT_KEY_UP,
                              .key = event->key.key,
                              .repeat = event->key.repeat};
    default:
        return (unlost_input){0};
    }
}

static void deliver(const SDL_Event *event)
{
    SDL_Window *sdl = SDL_GetWindowFromEvent(event);
    unlost_surface *surface =
        sdl ? SDL_GetPointerProperty(SDL_GetWindowProperties(sdl), SURFACE_PROPERTY, NULL) : NULL;
    if (!surface)
        return;
    const unlost_input input = translate(event, SDL_GetWindowPixelDensity(sdl));
    if (input.type) {
        unlost_surface_send_input(surface, &input);
    } else if (event->type == SDL_EVENT_WINDOW_CLOSE_REQUESTED) {
        surface->info.closed = true;
        SDL_HideWindow(sdl);
    } else if (event->type == SDL_EVENT_WINDOW_PIXEL_SIZE_CHANGED ||
               event->type == SDL_EVENT_WINDOW_DISPLAY_SCALE_CHANGED ||
               event->type == SDL_EVENT_WINDOW_EXPOSED ||
               event->type == SDL_EVENT_WINDOW_RESTORED) {
        follow_size(surface);
        surface->info.engine->redraw = true;
    }
}

SDL_Window *ul_first_open_window(const unlost_engine *engine)
{
    const unlost_surface *surface;
    TAILQ_FOREACH (surface, &engine->surfaces, link) {
        if (surface->window && !surface->info.closed)
            return surface->window->sdl;
    }
    return NULL;
}

void ul_windows_poll(unlost_engine *engine)
{
    if (!ul_first_open_window(engine))
        return;
    for (SDL_Event event; SDL_PollEvent(&event);)
        deliver(&event);
}

bool ul_windows_wait(const unlost_engine *engine, int32_t timeout_ms)
{
    if (!ul_first_open_window(engine))
        return false;
    SDL_WaitEventTimeout(NULL, timeout_ms);
    return true;
}

void ul_windows_wake(void)
{
    SDL_PushEvent(&(SDL_Event){.type = SDL_EVENT_USER});
}
