#include "engine/notices.h"

#include <SDL3/SDL_messagebox.h>
#include <stdio.h>

#include "common/clock.h"
#include "common/notice.h"
#include "engine/window.h"

enum {
    BOX_COLUMNS = 60,
    BUTTON_CLOSE = 0,
    BUTTON_AGAIN = 1
};

void ul_notices_follow(unlost_engine *engine)
{
    /* The title changes at once, since one step of a recovery may itself take seconds. */
    const bool recovering = engine->phase != UL_NO_LOSS;
    ul_windows_set_remark(engine, recovering ? "recovering the graphics device..." : NULL);
    if (!recovering) {
        engine->slowness_told = false;
    } else if (engine->phase == UL_AWAY && !engine->slowness_told &&
               ul_now() - engine->lost_ns > UL_SECOND) {
        engine->slowness_told = true;
        if (!engine->quiet)
            ul_notice("the GPU device was lost, and is still being recovered");
    }
}

static const char *explain(unlost_status code)
{
    switch (code) {
    case UNLOST_ERROR_NO_DEVICE:
        return "It has not come back. If a driver is being updated or a graphics card was "
               "unplugged, wait for the update or plug the card back in.";
    case UNLOST_ERROR_DOES_NOT_FIT:
        return "Only a weaker one is available now, and what this program shows is too large for "
               "it. If a graphics card was unplugged, plug it back in.";
    case UNLOST_ERROR_REPEATED_LOSS:
        return "It stops again each time that it is restarted. The work may be too heavy for it, "
               "or its driver may be faulty.";
    case UNLOST_ERROR_OUT_OF_MEMORY:
        return "There was not enough memory to carry on. Closing other programs may help.";
    case UNLOST_ERROR_SOURCE:
        return "A file that is needed to carry on has changed or gone.";
    default:
        return "This program could not bring back what it was showing.";
    }
}

/* SDL's own box makes a line as long as it is given, even past the screen. */
static void wrap_lines(char *text)
{
    char *line = text;
    char *space = NULL;
    for (; *text; text++) {
        if (*text == ' ')
            space = text;
        if (*text == '\n') {
            line = text;
            space = NULL;
        } else if (space && text - line > BOX_COLUMNS) {
            *space = '\n';
            line = space;
            space = NULL;
        }
    }
}

/* `again` names a second button, or is NULL. Returns whether that was chosen. */
static bool ask(const unlost_engine *engine, unlost_status code, const char *details,
                const char *outlook, const char *again)
{
    SDL_Window *parent = ul_first_open_window(engine);
    if (!parent || engine->no_message_box)
        return false;
    char text[2048];
    (void)snprintf(text, sizeof text,
                   "The graphics device (GPU) has stopped working. %s\n\n%s\n\nDetails: %s",
                   explain(code), outlook, details);
    wrap_lines(text);
    const SDL_MessageBoxButtonData buttons[] = {
        {SDL_MESSAGEBOX_BUTTON_ESCAPEKEY_DEFAULT |
             (again ? 0 : SDL_MESSAGEBOX_BUTTON_RETURNKEY_DEFAULT),
         BUTTON_CLOSE, "Close"},
        {SDL_MESSAGEBOX_BUTTON_RETURNKEY_DEFAULT, BUTTON_AGAIN, again}};
    const SDL_MessageBoxData box = {.flags = SDL_MESSAGEBOX_ERROR,
                                    .window = parent,
                                    .title = "Graphics have stopped",
                                    .message = text,
                                    .numbuttons = again ? 2 : 1,
                                    .buttons = buttons};
    int chosen = BUTTON_CLOSE;
    return SDL_ShowMessageBox(&box, &chosen) && chosen == BUTTON_AGAIN;
}

bool ul_offer_retry(WGPUDevice device, unlost_status code, const char *message, void *userdata)
{
    (void)device;
    unlost_engine *engine = userdata;
    const bool again =
        ask(engine, code, message, "Nothing is lost yet: you can try again.", "Try again");
    engine->retry_declined = !again;
    return again;
}

void ul_show_failure(unlost_engine *engine)
{
    ul_windows_set_remark(engine, "graphics have stopped");
    if (engine->retry_declined)
        return;
    const bool may_restart = engine->start_over != NULL;
    if (ask(engine, engine->failure.status, engine->failure.message,
            may_restart ? "You can try again from the start."
                        : "To try again, restart the program.",
            may_restart ? "Start over" : NULL) &&
        may_restart)
        engine->start_over(engine->userdata);
}
