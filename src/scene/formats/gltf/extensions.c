/* Which extensions are read, and the list of what a file uses that is not. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "scene/formats/gltf/document.h"

#define MAX_NAME 80

static bool is_supported(const char *name)
{
    static const char *const supported[] = {
        "EXT_lights_image_based",     "EXT_mesh_gpu_instancing",
        "EXT_meshopt_compression",    "EXT_texture_webp",
        "KHR_draco_mesh_compression", "KHR_lights_punctual",
        "KHR_materials_clearcoat",    "KHR_materials_emissive_strength",
        "KHR_materials_ior",          "KHR_materials_pbrSpecularGlossiness",
        "KHR_materials_sheen",        "KHR_materials_specular",
        "KHR_materials_transmission", "KHR_materials_unlit",
        "KHR_materials_volume",       "KHR_mesh_quantization",
        "KHR_meshopt_compression",    "KHR_node_visibility",
        "KHR_texture_transform"};
    for (size_t i = 0; i < sizeof supported / sizeof *supported; i++)
        if (strcmp(name, supported[i]) == 0)
            return true;
    return false;
}

/* Without these a model looks or moves differently, but all of its data can be read. */
static bool is_dispensable(const char *name)
{
    static const char family[] = "KHR_materials_";
    return strncmp(name, family, strlen(family)) == 0 || strcmp(name, "KHR_animation_pointer") == 0;
}

const json_t *ul_gltf_extension(ul_reader *reader, const json_t *object, const char *name)
{
    return ul_json_object(reader, ul_json_object(reader, object, "extensions"), name);
}

void ul_gltf_ignore(ul_document *document, const char *what)
{
    char name[MAX_NAME + 1];
    snprintf(name, sizeof name, "%s", what);
    for (char *c = name; *c; c++) /* It may quote the file, and end up on a terminal. */
        if (!isascii(*c) || iscntrl(*c))
            *c = '?';

    ul_gltf *gltf = document->gltf;
    for (uint32_t i = 0; i < gltf->ignored_count; i++)
        if (strcmp(gltf->ignored[i], name) == 0)
            return;
    if (gltf->ignored_count == UL_MAX_IGNORED)
        ul_refuse_as(document->reader, UNLOST_ERROR_OVER_LIMIT,
                     "its unknown extensions are over the limit of %d", UL_MAX_IGNORED);
    gltf->ignored[gltf->ignored_count++] =
        memcpy(UL_TAKE(document->reader, char, sizeof name), name, strlen(name));
}

static void note_use(ul_document *document, const char *name)
{
    if (name && !is_supported(name))
        ul_gltf_ignore(document, name);
}

/* Exporters forget to declare extensions. The JSON parser has bounded the depth. */
static void find_uses(ul_document *document, json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        find_uses(document, json_array_get(value, i));
    json_t *used = json_object_get(value, "extensions");
    for (void *at = json_object_iter(used); at; at = json_object_iter_next(used, at))
        note_use(document, json_object_iter_key(at));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        if (strcmp(json_object_iter_key(at), "extras") != 0)
            find_uses(document, json_object_iter_value(at));
}

void ul_gltf_check_extensions(ul_document *document)
{
    ul_reader *reader = document->reader;
    const json_t *required = ul_json_array(reader, document->root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (!name)
            ul_refuse(reader, "\"extensionsRequired\" holds something that is not a name");
        if (!is_supported(name) && !is_dispensable(name))
            ul_refuse_as(reader, UNLOST_ERROR_UNSUPPORTED,
                         "it requires the extension %.80s, which is not supported", name);
        note_use(document, name);
    }
    const json_t *used = json_object_get(document->root, "extensionsUsed");
    for (size_t i = 0; i < json_array_size(used); i++)
        note_use(document, json_string_value(json_array_get(used, i)));
    find_uses(document, reader->json);
}
