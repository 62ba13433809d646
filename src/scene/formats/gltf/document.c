/* The container and the version; then each stage in turn. */
#include "scene/formats/gltf/document.h"

#include <string.h>

enum {
    GLB_HEADER_SIZE = 12,
    CHUNK_HEADER_SIZE = 8,
    CHUNK_JSON = 0x4e4f534a,
    CHUNK_BINARY = 0x004e4942
};

const json_t *ul_gltf_list(ul_document *document, const char *name, uint32_t *count)
{
    document->reader->where[0] = 0;
    const json_t *list = ul_json_array(document->reader, document->root, name);
    *count = (uint32_t)json_array_size(list);
    return list;
}

/* Returns the JSON. */
static unlost_bytes split_glb(ul_reader *reader, unlost_bytes file, unlost_bytes *binary)
{
    const uint32_t version = ul_word_at(reader, file, 4, "the header");
    if (version != 2)
        ul_refuse_as(reader, UNLOST_ERROR_UNSUPPORTED,
                     "binary glTF of version %u is not supported, only 2", version);
    file = ul_slice(reader, file, 0, ul_word_at(reader, file, 8, "the header"), "the file");

    unlost_bytes json = {0};
    for (uint64_t at = GLB_HEADER_SIZE; !json.data || at < file.size;) {
        const uint32_t size = ul_word_at(reader, file, at, "a chunk's header");
        const uint32_t type = ul_word_at(reader, file, at + 4, "a chunk's header");
        const unlost_bytes chunk = ul_slice(reader, file, at + CHUNK_HEADER_SIZE, size, "a chunk");
        if (!json.data && type != CHUNK_JSON)
            ul_refuse(reader, "the first chunk is not JSON");
        if (!json.data)
            json = chunk;
        else if (type == CHUNK_BINARY && !binary->data)
            *binary = chunk;
        at += (uint64_t)size + CHUNK_HEADER_SIZE;
    }
    return json;
}

static void check_version(ul_reader *reader, const json_t *root)
{
    const json_t *asset = ul_json_object(reader, root, "asset");
    const char *version = ul_json_text(reader, asset, "version");
    const char *least = ul_json_text(reader, asset, "minVersion");
    if (!version)
        ul_refuse(reader, "not glTF: \"asset\" has no \"version\"");
    if (strncmp(version, "2.", 2) != 0 || (least && strcmp(least, "2.0") != 0))
        ul_refuse_as(reader, UNLOST_ERROR_UNSUPPORTED, "glTF %.20s is not supported, only 2.0",
                     least ? least : version);
}

void ul_parse_gltf(ul_reader *reader, unlost_bytes file, void *result)
{
    ul_document document = {.reader = reader, .gltf = result};
    if (ul_starts_with(file, "glTF"))
        file = split_glb(reader, file, &document.binary);
    document.root = ul_json_parse(reader, file);
    check_version(reader, document.root);
    ul_gltf_check_extensions(&document);

    uint32_t scene_count;
    const json_t *scenes = ul_gltf_list(&document, "scenes", &scene_count);
    const uint32_t scene = ul_json_index(reader, document.root, "scene", scene_count);
    if (scene_count)
        document.scene = ul_json_enter(reader, scenes, "scenes", scene == UL_NONE ? 0 : scene);

    ul_gltf_read_buffers(&document);
    ul_gltf_read_accessors(&document);
    ul_gltf_read_materials(&document);
    ul_gltf_read_meshes(&document);
    ul_gltf_read_nodes(&document);
    ul_gltf_read_animations(&document);
    ul_gltf_read_image_light(&document);
}
