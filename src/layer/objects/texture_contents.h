/* How a texture's bytes get to and from its twin, for ul_resource_class. */
#pragma once

#include "layer/resources/readback.h"
#include "layer/resources/upload.h"

void ul_texture_download(ul_readback *readback, const ul_resource *resource, const ul_box *box,
                         size_t item);
void ul_texture_upload(ul_upload *from, ul_resource *resource, const ul_box *box);
void ul_texture_zero(ul_resource *resource, ul_cell_place place);
