/* The words that a viewer's window shows about its keys and its device. */
#pragma once

#include <unlost/engine.h>

/* The keys that every viewer has, in the form of ul_viewer_desc's `controls`. */
extern const char ul_viewer_controls[];

typedef struct ul_captions {
    char keys[512], actions[1024]; /* Two columns, line for line. */
    char status[320];
} ul_captions;

/* Without `all_keys`, it names only those that lead on to the rest. `controls` may be NULL. */
void ul_captions_write(ul_captions *captions, const unlost_engine *engine, const char *controls,
                       bool all_keys);
