/* A camera that circles a point. */
#pragma once

#include <unlost/scene.h>

typedef struct ul_orbit {
    float target[3];
    float distance, yaw, pitch;
    float size; /* Of what it looks at; it limits the zoom. */
} ul_orbit;

/* From the front, a little to the right and above. */
extern const ul_orbit ul_first_orbit;

/* Comes as near as shows the whole box, without turning. */
void ul_orbit_frame(ul_orbit *orbit, const unlost_box *box, float aspect);
/* `height` is the surface's. Returns whether it used the input. */
bool ul_orbit_steer(ul_orbit *orbit, const unlost_input *input, uint32_t height);
unlost_camera ul_orbit_camera(const ul_orbit *orbit);
