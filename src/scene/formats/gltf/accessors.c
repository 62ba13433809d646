/* Typed arrays: interleaved, normalised and sparse. */
#include <math.h>
#include <string.h>

#include "scene/formats/gltf/document.h"

static size_t size_of(uint32_t type)
{
    return type <= UL_GL_UNSIGNED_BYTE ? 1 : type <= UL_GL_UNSIGNED_SHORT ? 2 : 4;
}

static uint32_t read_unsigned(const uint8_t *bytes, uint32_t type)
{
    uint32_t value = 0;
    for (size_t i = size_of(type); i--;)
        value = value << 8 | bytes[i];
    return value;
}

static float read_float(const uint8_t *bytes, const ul_accessor *accessor)
{
    const uint32_t bits = read_unsigned(bytes, accessor->type);
    float value = (float)bits;
    switch (accessor->type) {
    case UL_GL_BYTE:
        value = (int8_t)bits;
        return accessor->normalized ? fmaxf(value / INT8_MAX, -1) : value;
    case UL_GL_SHORT:
        value = (int16_t)bits;
        return accessor->normalized ? fmaxf(value / INT16_MAX, -1) : value;
    case UL_GL_UNSIGNED_BYTE:
        return accessor->normalized ? value / UINT8_MAX : value;
    case UL_GL_UNSIGNED_SHORT:
        return accessor->normalized ? value / UINT16_MAX : value;
    case UL_GL_FLOAT:
        memcpy(&value, &bits, sizeof value);
        return value;
    default:
        return value;
    }
}

static uint32_t read_type(ul_reader *reader, const json_t *object)
{
    const uint32_t type = ul_json_whole(reader, object, "componentType", UL_REQUIRED);
    if (type < UL_GL_BYTE || type > UL_GL_FLOAT || type == UL_GL_UNSIGNED_INT - 1)
        ul_refuse(reader, "\"componentType\" cannot be %u", type);
    return type;
}

static void check_index_type(ul_reader *reader, uint32_t type)
{
    if (type != UL_GL_UNSIGNED_BYTE && type != UL_GL_UNSIGNED_SHORT && type != UL_GL_UNSIGNED_INT)
        ul_refuse(reader, "indices must be unsigned integers, not of type %u", type);
}

static const uint8_t *data_of(ul_document *document, const json_t *object, uint64_t size)
{
    const unlost_bytes view = ul_gltf_view(document, object)->bytes;
    const uint32_t offset = ul_json_whole(document->reader, object, "byteOffset", 0);
    return ul_slice(document->reader, view, offset, size, "its data").data;
}

static void read_sparse(ul_document *document, const json_t *sparse, ul_accessor *accessor)
{
    ul_reader *reader = document->reader;
    const uint32_t count = ul_json_whole(reader, sparse, "count", UL_REQUIRED);
    const json_t *where = ul_json_object(reader, sparse, "indices");
    const uint32_t type = read_type(reader, where);
    check_index_type(reader, type);
    const uint8_t *packed = data_of(document, where, count * size_of(type));

    uint32_t *indices = UL_TAKE(reader, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        indices[i] = read_unsigned(packed + i * size_of(type), type);
        if (indices[i] >= accessor->count)
            ul_refuse(reader, "sparse index %u is out of range: there are %u elements", indices[i],
                      accessor->count);
        if (i && indices[i] <= indices[i - 1])
            ul_refuse(reader, "the sparse indices do not rise");
    }
    accessor->sparse_count = count;
    accessor->sparse_indices = indices;
    accessor->sparse_values = data_of(document, ul_json_object(reader, sparse, "values"),
                                      count * size_of(accessor->type) * accessor->components);
}

void ul_gltf_read_accessors(ul_document *document)
{
    static const char *const shapes[] = {"SCALAR", "VEC2", "VEC3", "VEC4",
                                         "MAT2",   "MAT3", "MAT4", NULL};
    static const uint32_t components[] = {1, 2, 3, 4, 4, 9, 16};

    ul_reader *reader = document->reader;
    const json_t *list = ul_gltf_list(document, "accessors", &document->accessor_count);
    document->accessors = UL_TAKE(reader, ul_accessor, document->accessor_count);
    for (uint32_t i = 0; i < document->accessor_count; i++) {
        const json_t *object = ul_json_enter(reader, list, "accessors", i);
        ul_accessor *accessor = &document->accessors[i];
        accessor->type = read_type(reader, object);
        accessor->components =
            components[ul_json_choice(reader, object, "type", shapes, UL_REQUIRED)];
        accessor->normalized = ul_json_flag(reader, object, "normalized");
        accessor->count = ul_json_whole(reader, object, "count", UL_REQUIRED);
        if (accessor->count == 0)
            ul_refuse(reader, "\"count\" is 0");

        if (json_object_get(object, "bufferView")) {
            const size_t size = size_of(accessor->type) * accessor->components;
            const size_t stride = ul_gltf_view(document, object)->stride;
            if (stride && stride < size)
                ul_refuse(reader, "elements of %zu bytes cannot lie %zu apart", size, stride);
            accessor->stride = stride ? stride : size;
            accessor->data =
                data_of(document, object, (accessor->count - 1) * accessor->stride + size);
        }
        const json_t *sparse = ul_json_object(reader, object, "sparse");
        if (sparse)
            read_sparse(document, sparse, accessor);
    }
}

const ul_accessor *ul_gltf_accessor(ul_document *document, const json_t *object, const char *key,
                                    uint32_t fewest, uint32_t most)
{
    const uint32_t index = ul_json_index(document->reader, object, key, document->accessor_count);
    if (index == UL_NONE)
        return NULL;
    const ul_accessor *accessor = &document->accessors[index];
    if (accessor->components < fewest || accessor->components > most)
        ul_refuse(document->reader, "\"%s\" needs %u components, but accessors[%u] has %u", key,
                  most, index, accessor->components);
    return accessor;
}

/* The element's bytes, or NULL for zeros. `*sparse` follows along as the elements rise. */
static const uint8_t *element_at(const ul_accessor *accessor, uint32_t element, uint32_t *sparse)
{
    while (*sparse < accessor->sparse_count && accessor->sparse_indices[*sparse] < element)
        ++*sparse;
    if (*sparse < accessor->sparse_count && accessor->sparse_indices[*sparse] == element)
        return accessor->sparse_values + *sparse * size_of(accessor->type) * accessor->components;
    return accessor->data ? accessor->data + element * accessor->stride : NULL;
}

void ul_accessor_unpack(ul_reader *reader, const ul_accessor *accessor, uint32_t first,
                        uint32_t count, void *floats, size_t stride)
{
    ul_spend(reader, accessor->sparse_count, 1);
    uint32_t sparse = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *bytes = element_at(accessor, first + i, &sparse);
        float *out = (float *)floats + i * (stride / sizeof(float));
        for (uint32_t c = 0; c < accessor->components; c++) {
            out[c] = bytes ? read_float(bytes + c * size_of(accessor->type), accessor) : 0;
            if (!isfinite(out[c]))
                ul_refuse(reader, "element %u of its data is not a finite number", first + i);
        }
    }
}

float *ul_accessor_floats(ul_reader *reader, const ul_accessor *accessor)
{
    const size_t size = accessor->components * sizeof(float);
    float *floats = ul_take(reader, accessor->count, size);
    ul_accessor_unpack(reader, accessor, 0, accessor->count, floats, size);
    return floats;
}

uint32_t *ul_accessor_indices(ul_reader *reader, const ul_accessor *accessor)
{
    check_index_type(reader, accessor->type);
    uint32_t *indices = UL_TAKE(reader, uint32_t, accessor->count);
    uint32_t sparse = 0;
    for (uint32_t i = 0; i < accessor->count; i++) {
        const uint8_t *bytes = element_at(accessor, i, &sparse);
        indices[i] = bytes ? read_unsigned(bytes, accessor->type) : 0;
    }
    return indices;
}
