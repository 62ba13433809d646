#include "cli/view/orbit.h"

#include <math.h>

#define FIELD_OF_VIEW 0.6f
#define MARGIN 1.08f
#define STEEPEST 1.55f
#define KEY_TURN 0.1f

typedef struct axes {
    float right[3], up[3], back[3];
} axes;

static axes axes_of(const ul_orbit *orbit)
{
    const float sy = sinf(orbit->yaw), cy = cosf(orbit->yaw);
    const float sp = sinf(orbit->pitch), cp = cosf(orbit->pitch);
    return (axes){{cy, 0, -sy}, {-sy * sp, cp, -cy * sp}, {sy * cp, sp, cy * cp}};
}

const ul_orbit ul_first_orbit = {.yaw = 0.45f, .pitch = 0.28f};

void ul_orbit_frame(ul_orbit *orbit, const unlost_box *box, float aspect)
{
    orbit->distance = 0;
    const axes frame = axes_of(orbit);
    const float slope = tanf(FIELD_OF_VIEW / 2) / MARGIN;
    for (unsigned corner = 0; corner < 8; corner++) {
        float x = 0, y = 0, z = 0;
        for (unsigned i = 0; i < 3; i++) {
            const float half = (box->max[i] - box->min[i]) / (corner >> i & 1 ? 2.f : -2.f);
            orbit->target[i] = (box->min[i] + box->max[i]) / 2;
            x += half * frame.right[i];
            y += half * frame.up[i];
            z += half * frame.back[i];
        }
        orbit->distance = fmaxf(orbit->distance, z + fmaxf(fabsf(x) / aspect, fabsf(y)) / slope);
    }
    if (!isnormal(orbit->distance))
        orbit->distance = 1;
    orbit->size = orbit->distance;
}

static void turn(ul_orbit *orbit, float right, float down)
{
    orbit->yaw -= right;
    orbit->pitch = fmaxf(fminf(orbit->pitch + down, STEEPEST), -STEEPEST);
}

static void zoom(ul_orbit *orbit, float notches)
{
    const float distance = orbit->distance * powf(0.88f, notches);
    orbit->distance = fmaxf(fminf(distance, orbit->size * 100), orbit->size / 1000);
}

static void pan(ul_orbit *orbit, float right, float down)
{
    const axes frame = axes_of(orbit);
    const float height = 2 * orbit->distance * tanf(FIELD_OF_VIEW / 2);
    for (int i = 0; i < 3; i++)
        orbit->target[i] += height * (down * frame.up[i] - right * frame.right[i]);
}

static bool press(ul_orbit *orbit, uint32_t key)
{
    if (key == UNLOST_KEY_LEFT || key == UNLOST_KEY_RIGHT)
        turn(orbit, key == UNLOST_KEY_LEFT ? KEY_TURN : -KEY_TURN, 0);
    else if (key == UNLOST_KEY_UP || key == UNLOST_KEY_DOWN)
        turn(orbit, 0, key == UNLOST_KEY_UP ? KEY_TURN : -KEY_TURN);
    else if (key == '+' || key == '=' || key == '-')
        zoom(orbit, key == '-' ? -1 : 1);
    else
        return false;
    return true;
}

bool ul_orbit_steer(ul_orbit *orbit, const unlost_input *input, uint32_t height)
{
    const float right = input->dx / (float)height, down = input->dy / (float)height;
    if (input->type == UNLOST_INPUT_KEY_DOWN)
        return press(orbit, input->key);
    if (input->type == UNLOST_INPUT_WHEEL)
        zoom(orbit, input->dy);
    else if (input->type != UNLOST_INPUT_POINTER_MOVE || !input->buttons)
        return false;
    else if (input->buttons & UNLOST_BUTTON_LEFT)
        turn(orbit, 4 * right, 4 * down);
    else
        pan(orbit, right, down);
    return true;
}

unlost_camera ul_orbit_camera(const ul_orbit *orbit)
{
    const axes frame = axes_of(orbit);
    unlost_camera camera = {.fov = FIELD_OF_VIEW};
    for (int i = 0; i < 3; i++) {
        camera.target[i] = orbit->target[i];
        camera.position[i] = orbit->target[i] + orbit->distance * frame.back[i];
    }
    return camera;
}
