/* KHR_draco_mesh_compression. Sizes and types are taken from the decoded mesh, since encoders
 * split and merge vertices, and not all of them correct the accessors. */
#include "scene/formats/gltf/document.h"
#include "scene/formats/gltf/draco_decoder.h"

#define DECODER_BYTES 48 /* About what Draco needs for a vertex or a triangle. */

static void fill_accessor(ul_reader *reader, const ul_draco *decoded, const char *name, uint32_t id,
                          ul_accessor *accessor)
{
    ul_draco_layout layout;
    if (!ul_draco_find_attribute(decoded, id, &layout))
        ul_refuse(reader, "its Draco data has no attribute %u for \"%.60s\"", id, name);
    if (!layout.type || !layout.stride)
        ul_refuse(reader, "its Draco data has \"%.60s\" in a type that glTF lacks", name);
    const uint32_t count = ul_draco_vertex_count(decoded);
    uint8_t *data = ul_take(reader, count, layout.stride);
    if (!ul_draco_copy_attribute(decoded, id, data))
        ul_refuse(reader, "its Draco data lacks \"%.60s\" for some vertices", name);
    *accessor = (ul_accessor){.count = count,
                              .components = layout.components,
                              .type = layout.type,
                              .normalized = accessor->normalized,
                              .data = data,
                              .stride = layout.stride};
}

/* The work is paid for first, by what the header claims. */
static ul_draco *decode(ul_reader *reader, unlost_bytes packed)
{
    uint32_t claimed;
    if (!ul_draco_peek_count(packed.data, packed.size, &claimed))
        ul_refuse(reader, "its Draco data has no header of version 2.2 or later");
    ul_spend(reader, claimed, DECODER_BYTES);
    ul_spend(reader, packed.size, 1); /* Any number of primitives may name one view. */
    char cause[120];
    ul_draco *decoded = ul_draco_decode(packed.data, packed.size, cause, sizeof cause);
    if (!decoded)
        ul_refuse(reader, "its Draco data cannot be decoded: %s", cause);
    ul_hold(reader, decoded, ul_draco_free);
    if (ul_draco_vertex_count(decoded) == 0)
        ul_refuse(reader, "its Draco data has no vertices");
    return decoded;
}

bool ul_gltf_unpack_draco(ul_document *document, const json_t *primitive, ul_accessor *triangles)
{
    ul_reader *reader = document->reader;
    const json_t *extension = ul_gltf_extension(reader, primitive, "KHR_draco_mesh_compression");
    if (!extension)
        return false;
    const ul_draco *decoded = decode(reader, ul_gltf_view(document, extension)->bytes);

    const json_t *attributes = ul_json_object(reader, primitive, "attributes");
    json_t *ids = ul_json_object(reader, extension, "attributes");
    for (void *id = json_object_iter(ids); id; id = json_object_iter_next(ids, id)) {
        const char *name = json_object_iter_key(id);
        const uint32_t index = ul_json_index(reader, attributes, name, document->accessor_count);
        if (index != UL_NONE)
            fill_accessor(reader, decoded, name, ul_json_whole(reader, ids, name, UL_REQUIRED),
                          &document->accessors[index]);
    }

    const uint32_t count = ul_draco_triangle_count(decoded);
    uint32_t (*corners)[3] = ul_take(reader, count, sizeof *corners);
    ul_draco_copy_triangles(decoded, corners);
    *triangles = (ul_accessor){.count = 3 * count,
                               .components = 1,
                               .type = UL_GL_UNSIGNED_INT,
                               .data = (const uint8_t *)corners,
                               .stride = sizeof **corners};
    ul_drop_held(reader);
    return count > 0;
}
