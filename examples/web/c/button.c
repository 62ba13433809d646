/* The page's button. It is all that the example knows of unlost. */
#include "coral.h"

#include <emscripten/emscripten.h>
#include <unlost/unlost.h>

EMSCRIPTEN_KEEPALIVE void lose_device(void)
{
    if (coral_device)
        unlost_lose_device(coral_device, 0);
}
