/* The little that the facade needs of the layer and unlost.h does not offer. */
#include "answers.h"
#include "layer/api/web/last_frame.h"
#include "layer/resources/saved.h"

JS_EXPORT(void, showStill, WGPUSurface surface, WGPUTexture still)
{
    ul_show_still(ul_as_surface(surface), ul_as_texture(still));
}

/* For a carrier whose image is gone. A recovery then follows what was made of it, as it does for
 * any contents that were not kept. */
JS_EXPORT(void, forgetContents, WGPUTexture carrier)
{
    ul_resource *resource = &ul_as_texture(carrier)->resource;
    if (resource->cell_count)
        ul_saved_forget(resource, resource->cells);
    unlost_retain_texture(carrier, &(unlost_retention_desc){.retention = UNLOST_RETAIN_TRANSIENT},
                          NULL);
}
