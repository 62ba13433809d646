/* Buffer views that EXT_meshopt_compression or its KHR successor has packed. */
#include <meshoptimizer.h>

#include "scene/formats/gltf/document.h"

enum {
    ATTRIBUTES,
    TRIANGLES,
    INDICES
};

enum {
    NO_FILTER,
    OCTAHEDRAL,
    QUATERNION,
    EXPONENTIAL,
    COLOR
};

const json_t *ul_gltf_meshopt_of(ul_reader *reader, const json_t *object)
{
    const json_t *extension = ul_gltf_extension(reader, object, "KHR_meshopt_compression");
    return extension ? extension : ul_gltf_extension(reader, object, "EXT_meshopt_compression");
}

/* The library only asserts these. */
static bool is_allowed(uint32_t mode, uint32_t filter, uint32_t count, uint32_t stride)
{
    if (mode != ATTRIBUTES)
        return filter == NO_FILTER && (stride == 2 || stride == 4) &&
               (mode == INDICES || count % 3 == 0);
    if (filter == QUATERNION)
        return stride == 8;
    if (filter == OCTAHEDRAL || filter == COLOR)
        return stride == 4 || stride == 8;
    return stride && stride % 4 == 0 && stride <= 256;
}

unlost_bytes ul_gltf_unpack_meshopt(ul_reader *reader, const json_t *extension, unlost_bytes packed)
{
    static const char *const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const filters[] = {"NONE",        "OCTAHEDRAL", "QUATERNION",
                                          "EXPONENTIAL", "COLOR",      NULL};
    static int (*const decode[])(void *, size_t, size_t, const unsigned char *,
                                 size_t) = {[ATTRIBUTES] = meshopt_decodeVertexBuffer,
                                            [TRIANGLES] = meshopt_decodeIndexBuffer,
                                            [INDICES] = meshopt_decodeIndexSequence};
    static void (*const unfilter[])(void *, size_t,
                                    size_t) = {[OCTAHEDRAL] = meshopt_decodeFilterOct,
                                               [QUATERNION] = meshopt_decodeFilterQuat,
                                               [EXPONENTIAL] = meshopt_decodeFilterExp,
                                               [COLOR] = meshopt_decodeFilterColor};

    const uint32_t mode = ul_json_choice(reader, extension, "mode", modes, UL_REQUIRED);
    const uint32_t filter = ul_json_choice(reader, extension, "filter", filters, NO_FILTER);
    const uint32_t count = ul_json_whole(reader, extension, "count", UL_REQUIRED);
    const uint32_t stride = ul_json_whole(reader, extension, "byteStride", UL_REQUIRED);
    if (!is_allowed(mode, filter, count, stride))
        ul_refuse(reader, "meshopt's mode %s with filter %s cannot hold %u elements of %u bytes",
                  modes[mode], filters[filter], count, stride);

    uint8_t *data = ul_take(reader, count, stride);
    if (decode[mode](data, count, stride, packed.data, packed.size) != 0)
        ul_refuse(reader, "its meshopt data is truncated or corrupt");
    if (filter != NO_FILTER)
        unfilter[filter](data, count, stride);
    return (unlost_bytes){data, (size_t)count * stride};
}
