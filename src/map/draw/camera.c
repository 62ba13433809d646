#include "map/draw/camera.h"

#include "map/support/mercator.h"

enum {
    WORLD_PIXELS = 256, /* At zoom 0. */
    ARROW_PIXELS = 96
};

static double clamp(double value, double most)
{
    return fmin(fmax(value, 0), most);
}

static double world_pixels(const ul_camera *camera)
{
    return WORLD_PIXELS * exp2(camera->zoom);
}

static void centre_on(ul_camera *camera, double x, double y)
{
    camera->x = x - floor(x);
    camera->y = clamp(y, 1);
}

unlost_status ul_camera_set(ul_camera *camera, unlost_map_view view, unlost_error *error)
{
    const struct {
        const char *name;
        double value, least, most;
    } fields[] = {{"longitude", view.longitude, -180, 180},
                  {"latitude", view.latitude, -90, 90},
                  {"zoom", view.zoom, 0, UL_MAX_ZOOM}};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (!(fields[i].value >= fields[i].least && fields[i].value <= fields[i].most))
            return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                               "the %s %.10g is not between %g and %g", fields[i].name,
                               fields[i].value, fields[i].least, fields[i].most);
    }
    centre_on(camera, ul_mercator_x(view.longitude), ul_mercator_y(view.latitude));
    camera->zoom = view.zoom;
    return UNLOST_OK;
}

unlost_map_view ul_camera_get(const ul_camera *camera)
{
    return (unlost_map_view){ul_longitude(camera->x), ul_latitude(camera->y), camera->zoom};
}

void ul_camera_pan(ul_camera *camera, double dx, double dy)
{
    const double pixels = world_pixels(camera);
    if (isfinite(dx) && isfinite(dy))
        centre_on(camera, camera->x + (dx / pixels), camera->y + (dy / pixels));
}

void ul_camera_zoom(ul_camera *camera, double levels, double x, double y)
{
    if (!isfinite(levels) || !isfinite(x) || !isfinite(y))
        return;
    const double before = world_pixels(camera);
    camera->zoom = clamp(camera->zoom + levels, UL_MAX_ZOOM);
    const double shift = (1 / before) - (1 / world_pixels(camera));
    centre_on(camera, camera->x + ((x - (camera->width / 2.0)) * shift),
              camera->y + ((y - (camera->height / 2.0)) * shift));
}

void ul_camera_fit(ul_camera *camera, ul_rect world)
{
    const double pixels = fmin(camera->width / (world.right - world.left),
                               camera->height / (world.bottom - world.top));
    camera->zoom = clamp(log2(pixels / WORLD_PIXELS), UL_MAX_ZOOM);
    centre_on(camera, (world.left + world.right) / 2, (world.top + world.bottom) / 2);
}

static bool press(ul_camera *camera, uint32_t key)
{
    const int right = (key == UNLOST_KEY_RIGHT) - (key == UNLOST_KEY_LEFT);
    const int down = (key == UNLOST_KEY_DOWN) - (key == UNLOST_KEY_UP);
    const int closer = (key == '+' || key == '=') - (key == '-');
    ul_camera_pan(camera, right * ARROW_PIXELS, down * ARROW_PIXELS);
    ul_camera_zoom(camera, closer, camera->width / 2.0, camera->height / 2.0);
    return right || down || closer;
}

bool ul_camera_steer(ul_camera *camera, const unlost_input *input)
{
    if (input->type == UNLOST_INPUT_POINTER_MOVE && (input->buttons & UNLOST_BUTTON_LEFT))
        ul_camera_pan(camera, -input->dx, -input->dy);
    else if (input->type == UNLOST_INPUT_WHEEL)
        ul_camera_zoom(camera, input->dy / 4, input->x, input->y);
    else
        return input->type == UNLOST_INPUT_KEY_DOWN && press(camera, input->key);
    return true;
}

ul_rect ul_camera_extent(const ul_camera *camera)
{
    const double pixels = world_pixels(camera);
    const double half_width = camera->width / pixels / 2, half_height = camera->height / pixels / 2;
    return (ul_rect){camera->x - half_width, camera->y - half_height, camera->x + half_width,
                     camera->y + half_height};
}

ul_rect ul_camera_project(const ul_camera *camera, ul_rect world)
{
    const ul_rect view = ul_camera_extent(camera);
    const double pixels = world_pixels(camera);
    return (ul_rect){floor(((world.left - view.left) * pixels) + 0.5),
                     floor(((world.top - view.top) * pixels) + 0.5),
                     floor(((world.right - view.left) * pixels) + 0.5),
                     floor(((world.bottom - view.top) * pixels) + 0.5)};
}
