/* Surfaces that are SDL windows. */
#pragma once

#include <SDL3/SDL_video.h>

#include "engine/state.h"

/* Sets `surface->window`, and the format and size in its info. */
unlost_status ul_window_open(unlost_surface *surface, unlost_error *error);
void ul_window_close(unlost_surface *surface);
void ul_window_resize(unlost_surface *surface, uint32_t width, uint32_t height);
/* Makes those smaller that an adapter could not draw. */
void ul_windows_fit(unlost_engine *engine, uint32_t max_side);
void ul_window_set_title(unlost_surface *surface, const char *title);
/* Shows a string that lasts, or NULL, after every title. */
void ul_windows_set_remark(unlost_engine *engine, const char *remark);

/* Sets `surface->texture`, unless the window cannot be drawn just now. */
void ul_window_begin_frame(unlost_surface *surface);
void ul_window_end_frame(unlost_surface *surface, bool show);

SDL_Window *ul_first_open_window(const unlost_engine *engine);
/* Each is false for an engine with no window. */
bool ul_windows_all_closed(const unlost_engine *engine);
bool ul_windows_all_hidden(const unlost_engine *engine);

/* SDL has one queue, so this delivers the events of other engines' windows too. */
void ul_windows_poll(unlost_engine *engine);
/* Sleeps until there is an event. False at once with no open window. */
bool ul_windows_wait(const unlost_engine *engine, int32_t timeout_ms);
/* Ends that sleep, from any thread. */
void ul_windows_wake(void);
