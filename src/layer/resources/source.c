#include "layer/resources/source.h"

#include <stdlib.h>

ul_source *ul_source_new(const unlost_retention_desc *desc)
{
    ul_event *released = ul_event_new((ul_callback){.kind = UL_EVENT_RELEASE,
                                                    .function = (void (*)(void))desc->release,
                                                    .userdata1 = desc->userdata});
    ul_source *source = released ? malloc(sizeof *source) : NULL;
    if (source)
        *source = (ul_source){desc->source, desc->userdata, released, 1};
    else
        ul_event_free(released);
    return source;
}

void ul_source_drop(ul_source *source)
{
    if (!source || --source->owners)
        return;
    ul_event *released = source->released;
    free(source);
    ul_event_post(released);
}
