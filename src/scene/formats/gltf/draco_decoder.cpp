#include "scene/formats/gltf/draco_decoder.h"

#include <algorithm>
#include <cstdio>
#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

struct ul_draco {
    std::unique_ptr<draco::PointCloud> points;
    const draco::Mesh *mesh; /* The same object, if it has faces. */
};

bool ul_draco_peek_count(const uint8_t *data, size_t size, uint32_t *count)
try {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(data), size);
    draco::DracoHeader header;
    draco::GeometryMetadata metadata;
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() ||
        header.version_major != 2 || header.version_minor < 2 ||
        (header.flags & METADATA_FLAG_MASK &&
         !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata)))
        return false;
    if (header.encoder_type == draco::POINT_CLOUD)
        return buffer.Decode(count);

    uint8_t traversal;
    uint32_t other;
    if ((header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING && !buffer.Decode(&traversal)) ||
        !draco::DecodeVarint(count, &buffer) || !draco::DecodeVarint(&other, &buffer))
        return false;
    *count = std::max(*count, other);
    return true;
} catch (const std::exception &) {
    return false;
}

ul_draco *ul_draco_decode(const uint8_t *data, size_t size, char *cause, size_t cause_size)
{
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(data), size);
        auto result = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
        if (result.ok()) {
            const auto *mesh = dynamic_cast<const draco::Mesh *>(result.value().get());
            return new ul_draco{std::move(result).value(), mesh};
        }
        std::snprintf(cause, cause_size, "%s", result.status().error_msg());
    } catch (const std::exception &) {
        std::snprintf(cause, cause_size, "it needs more memory than there is");
    }
    return nullptr;
}

void ul_draco_free(void *decoded)
{
    delete static_cast<ul_draco *>(decoded);
}

uint32_t ul_draco_vertex_count(const ul_draco *decoded)
{
    return decoded->points->num_points();
}

uint32_t ul_draco_triangle_count(const ul_draco *decoded)
{
    return decoded->mesh ? decoded->mesh->num_faces() : 0;
}

void ul_draco_copy_triangles(const ul_draco *decoded, uint32_t (*triangles)[3])
{
    for (uint32_t i = 0; i < ul_draco_triangle_count(decoded); i++)
        for (size_t corner = 0; corner < 3; corner++)
            triangles[i][corner] = decoded->mesh->face(draco::FaceIndex(i))[corner].value();
}

bool ul_draco_find_attribute(const ul_draco *decoded, uint32_t id, ul_draco_layout *layout)
{
    static const struct {
        draco::DataType draco;
        uint32_t gl;
    } types[] = {{draco::DT_INT8, 5120},   {draco::DT_UINT8, 5121},  {draco::DT_INT16, 5122},
                 {draco::DT_UINT16, 5123}, {draco::DT_UINT32, 5125}, {draco::DT_FLOAT32, 5126}};

    const draco::PointAttribute *attribute = decoded->points->GetAttributeByUniqueId(id);
    if (!attribute)
        return false;
    *layout = {0, attribute->num_components(), static_cast<size_t>(attribute->byte_stride())};
    for (const auto &type : types)
        if (type.draco == attribute->data_type())
            layout->type = type.gl;
    return true;
}

bool ul_draco_copy_attribute(const ul_draco *decoded, uint32_t id, uint8_t *out)
{
    const draco::PointAttribute *attribute = decoded->points->GetAttributeByUniqueId(id);
    const uint32_t count = ul_draco_vertex_count(decoded);
    if (!attribute->buffer() ||
        (!attribute->is_mapping_identity() && attribute->indices_map_size() < count))
        return false;
    const size_t stride = static_cast<size_t>(attribute->byte_stride());
    for (uint32_t i = 0; i < count; i++) {
        const draco::AttributeValueIndex value = attribute->mapped_index(draco::PointIndex(i));
        if (value.value() >= attribute->buffer()->data_size() / stride)
            return false;
        attribute->GetValue(value, out + i * stride);
    }
    return true;
}
