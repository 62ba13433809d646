/* Puts kept bytes into a twin, in slices, so that the backend's staging memory stays small.
 * Failures land in the trap. */
#pragma once

#include "layer/resources/saved.h"

void ul_upload_box(ul_resource *resource, const ul_box *box, const ul_box_bytes *packed);
void ul_upload_saved(ul_resource *resource);

/* For ul_resource_class. Each takes the next bytes of the upload. */
typedef struct ul_upload ul_upload;
/* Whether it is a whole saved cell for a new twin, rather than a write of the program's. */
bool ul_upload_is_restoring(const ul_upload *upload);
void ul_upload_bytes(ul_upload *from, WGPUBuffer buffer, uint64_t offset, uint64_t size);
void ul_upload_image(ul_upload *from, WGPUTexelCopyTextureInfo to, const ul_format *format,
                     uint32_t plane, ul_shape shape);
