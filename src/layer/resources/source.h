/* The program's callback that stands in for a host copy. */
#pragma once

#include "layer/base/events.h"

#include <unlost/unlost.h>

typedef struct ul_source {
    unlost_status (*reload)(unlost_reload *reload, void *userdata);
    void *userdata;
    ul_event *released;
    unsigned owners; /* The resource, and a reload under way. */
} ul_source;

/* NULL when memory is short. */
ul_source *ul_source_new(const unlost_retention_desc *desc);
/* Accepts NULL. The last owner's drop tells the program. */
void ul_source_drop(ul_source *source);
