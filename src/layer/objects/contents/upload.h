/* Puts kept bytes into a twin, in slices, so that the backend's staging memory stays small.
 * Failures land in the trap. */
#pragma once

#include "layer/objects/contents/saved.h"

void ul_upload_box(ul_resource *resource, const ul_box *box, const ul_box_bytes *packed);
void ul_upload_saved(ul_resource *resource);
