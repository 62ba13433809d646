/* KHR_lights_punctual and EXT_lights_image_based. */
#include <math.h>

#include "scene/formats/gltf/document.h"

/* The light that `owner` picks from an extension's list, or NULL. */
static const json_t *enter_light(ul_document *document, const json_t *owner, const char *extension)
{
    ul_reader *reader = document->reader;
    const json_t *use = ul_gltf_extension(reader, owner, extension);
    if (!use)
        return NULL;
    const json_t *lights =
        ul_json_array(reader, ul_gltf_extension(reader, document->root, extension), "lights");
    const uint32_t index =
        ul_json_as_index(reader, json_object_get(use, "light"), "light", json_array_size(lights));
    return ul_json_enter(reader, lights, "lights", index);
}

unlost_light ul_gltf_light_of(ul_document *document, const json_t *node)
{
    static const char *const types[] = {"directional", "point", "spot", NULL};

    ul_reader *reader = document->reader;
    const json_t *object = enter_light(document, node, "KHR_lights_punctual");
    if (!object)
        return (unlost_light){0};
    const json_t *spot = ul_json_object(reader, object, "spot");
    unlost_light light = {.type = UNLOST_LIGHT_DIRECTIONAL +
                                  ul_json_choice(reader, object, "type", types, UL_REQUIRED),
                          .color = {1, 1, 1},
                          .intensity = ul_json_float(reader, object, "intensity", 1),
                          .range = ul_json_float(reader, object, "range", 0),
                          .inner_cone = ul_json_float(reader, spot, "innerConeAngle", 0),
                          .outer_cone =
                              ul_json_float(reader, spot, "outerConeAngle", (float)M_PI_4)};
    ul_json_floats(reader, object, "color", light.color, 3);

    /* To unlost_light, these zeros would mean the defaults. */
    if (light.intensity <= 0 || light.color[0] + light.color[1] + light.color[2] <= 0)
        light.type = UNLOST_LIGHT_NONE;
    return light;
}

static void read_levels(ul_document *document, const json_t *object, ul_sky *sky)
{
    ul_reader *reader = document->reader;
    sky->form = UL_SKY_PREFILTERED;
    sky->width = sky->height = ul_json_whole(reader, object, "specularImageSize", UL_REQUIRED);
    const json_t *levels = ul_json_array(reader, object, "specularImages");
    sky->level_count = (uint32_t)json_array_size(levels);
    if (sky->level_count > ul_check_cube_size(reader, sky->width) || sky->level_count == 0)
        ul_refuse(reader, "faces of %u pixels cannot have %u levels", sky->width, sky->level_count);

    for (uint32_t level = 0; level < sky->level_count; level++) {
        const json_t *faces = json_array_get(levels, level);
        if (json_array_size(faces) != 6)
            ul_refuse(reader, "level %u of \"specularImages\" does not have six faces", level);
        for (size_t face = 0; face < 6; face++)
            sky->faces[level][face] = ul_gltf_image(
                document, ul_json_as_index(reader, json_array_get(faces, face), "specularImages",
                                           document->gltf->image_count));
    }
}

void ul_gltf_read_image_light(ul_document *document)
{
    ul_reader *reader = document->reader;
    reader->where[0] = 0;
    const json_t *object = enter_light(document, document->scene, "EXT_lights_image_based");
    if (!object)
        return;

    ul_gltf_image_light *light = UL_TAKE(reader, ul_gltf_image_light, 1);
    light->intensity = ul_json_float(reader, object, "intensity", 1);
    light->rotation[3] = 1;
    ul_json_floats(reader, object, "rotation", light->rotation, 4);
    const json_t *irradiance = ul_json_array(reader, object, "irradianceCoefficients");
    if (json_array_size(irradiance) != 9)
        ul_refuse(reader, "\"irradianceCoefficients\" does not have nine elements");
    for (size_t i = 0; i < 9; i++)
        ul_json_as_floats(reader, json_array_get(irradiance, i), "irradianceCoefficients",
                          light->irradiance[i], 3);
    read_levels(document, object, &light->sky);
    document->gltf->image_light = light;
}
