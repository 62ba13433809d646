/* A canvas goes blank with its device, and a page that draws on demand would leave it so. */
#pragma once

#include "layer/objects/surface.h"

/* After a recovery, puts each canvas's last frame back, as the replay has drawn it. */
void ul_show_last_frames(ul_device *device);
/* Shows `still` if the last frame was beyond the replay, as one before a checkpoint is. It has the
 * frame's size and format. */
void ul_show_still(ul_surface *surface, ul_texture *still);
