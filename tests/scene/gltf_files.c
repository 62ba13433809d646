#include <meshoptimizer.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "scene/files.h"

void test_gltf_set(test_gltf *gltf, const char *path, const char *format, ...)
{
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL), *parent = gltf->root;
    if (!value)
        fail_msg("not JSON: %s", text);

    snprintf(text, sizeof text, "%s", path);
    char *rest = text, *key = strsep(&rest, "/");
    for (; rest; key = strsep(&rest, "/"))
        parent = json_is_array(parent) ? json_array_get(parent, strtoul(key, NULL, 10))
                                       : json_object_get(parent, key);
    const size_t index = strtoul(key, NULL, 10);
    assert_int_equal(json_is_null(value)               ? json_object_del(parent, key)
                     : !json_is_array(parent)          ? json_object_set_new(parent, key, value)
                     : index < json_array_size(parent) ? json_array_set_new(parent, index, value)
                                                       : json_array_append_new(parent, value),
                     0);
}

static size_t count_of(const test_gltf *gltf, const char *list)
{
    return json_array_size(json_object_get(gltf->root, list));
}

static size_t append(test_gltf *gltf, const void *data, size_t size)
{
    const size_t offset = gltf->size;
    memcpy(gltf->bytes + offset, data, size);
    gltf->size += (size + 3) / 4 * 4;
    test_gltf_set(gltf, "buffers/0/byteLength", "%zu", gltf->size);
    return offset;
}

void test_gltf_add(test_gltf *gltf, const char *shape, int type, size_t count, const void *data,
                   size_t size)
{
    test_gltf_set(gltf, "accessors/99",
                  "{'bufferView':%zu,'componentType':%d,'type':'%s','count':%zu}",
                  count_of(gltf, "bufferViews"), type, shape, count);
    test_gltf_set(gltf, "bufferViews/99", "{'buffer':0,'byteOffset':%zu,'byteLength':%zu}",
                  gltf->size, size);
    append(gltf, data, size);
}

test_gltf test_gltf_square(void)
{
    test_gltf gltf = {.root =
                          json_pack("{s{ss} s[{}] s[] s[] s[{}] s[] s[] s[] s{}}", "asset",
                                    "version", "2.0", "buffers", "bufferViews", "accessors",
                                    "materials", "images", "samplers", "textures", "extensions")};
    TEST_GLTF_FLOATS(&gltf, "VEC3", 4, -1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0);
    TEST_GLTF_FLOATS(&gltf, "VEC3", 4, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    TEST_GLTF_FLOATS(&gltf, "VEC2", 4, 0, 1, 1, 1, 0, 0, 1, 0);
    test_gltf_add(&gltf, "SCALAR", GL_UNSIGNED_BYTE, 6, (uint8_t[]){0, 1, 2, 2, 1, 3}, 6);
    test_gltf_set(&gltf, "meshes",
                  "[{'primitives':[{'attributes':{'POSITION':0,'NORMAL':1,'TEXCOORD_0':2},"
                  "'indices':3,'material':0}]}]");
    test_gltf_set(&gltf, "nodes", "[{'mesh':0,'name':'square'}]");
    test_gltf_set(&gltf, "scenes", "[{'nodes':[0]}]");
    return gltf;
}

void test_gltf_texture(test_gltf *gltf, const char *uri, const char *sampler)
{
    test_gltf_set(gltf, "textures/99", "{'source':%zu,'sampler':%zu}", count_of(gltf, "images"),
                  count_of(gltf, "samplers"));
    test_gltf_set(gltf, "images/99", "{'uri':'%s'}", uri);
    test_gltf_set(gltf, "samplers/99", "%s", sampler);
}

static void embed_buffer(test_gltf *gltf)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char text[sizeof gltf->bytes * 2] = "";
    for (size_t bit = 0; bit < gltf->size * 8; bit += 6)
        text[bit / 6] =
            digits[(gltf->bytes[bit / 8] << 8 | gltf->bytes[bit / 8 + 1]) >> (10 - bit % 8) & 63];
    test_gltf_set(gltf, "buffers/0/uri", "'data:application/gltf-buffer;base64,%s%.*s'", text,
                  (int)(3 - (strlen(text) + 3) % 4), "==");
}

const char *test_gltf_write(test_gltf *gltf, const char *name)
{
    static char file[1 << 16];
    const bool binary = strstr(name, ".glb");
    const json_t *buffer = json_array_get(json_object_get(gltf->root, "buffers"), 0);
    if (!binary && !json_object_get(buffer, "uri"))
        embed_buffer(gltf);
    memset(file, ' ', sizeof file);
    const size_t length = json_dumpb(gltf->root, file + 20, sizeof file / 2, JSON_INDENT(1));
    json_decref(gltf->root);
    if (!binary)
        return test_write(name, file + 20, length);

    const uint32_t text = (length + 3) / 4 * 4, size = 28 + text + gltf->size;
    memcpy(file, (uint32_t[]){0x46546c67, 2, size, text, 0x4e4f534a}, 20);
    memcpy(file + 20 + text, (uint32_t[]){gltf->size, 0x004e4942}, 8);
    memcpy(file + 28 + text, gltf->bytes, gltf->size);
    return test_write(name, file, size);
}

void test_gltf_add_skin(test_gltf *gltf)
{
    const size_t first = count_of(gltf, "accessors");
    test_gltf_add(gltf, "VEC4", GL_UNSIGNED_BYTE, 4, (uint8_t[16]){[4] = 1, [12] = 1}, 16);
    TEST_GLTF_FLOATS(gltf, "VEC4", 4, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0);
    TEST_GLTF_FLOATS(gltf, "MAT4", 2, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1, /* */
                     1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1);
    test_gltf_set(gltf, "meshes/0/primitives/0/attributes/JOINTS_0", "%zu", first);
    test_gltf_set(gltf, "meshes/0/primitives/0/attributes/WEIGHTS_0", "%zu", first + 1);
    test_gltf_set(gltf, "skins", "[{'joints':[1,2],'inverseBindMatrices':%zu}]", first + 2);
    test_gltf_set(gltf, "nodes/0/skin", "0");
    test_gltf_set(gltf, "nodes/1", "{'name':'left','translation':[-1,0,0],'children':[2]}");
    test_gltf_set(gltf, "nodes/2", "{'name':'right','translation':[2,0,0]}");
    test_gltf_set(gltf, "scenes/0/nodes", "[0,1]");
}

void test_gltf_add_image_light(test_gltf *gltf, const uint32_t faces[6])
{
    const size_t first = count_of(gltf, "images");
    for (int face = 0; face < 6; face++) {
        char name[16];
        snprintf(name, sizeof name, "light%d.png", face);
        test_gltf_set(gltf, "images/99", "{'uri':'%s'}", test_write_png(name, 1, 1, &faces[face]));
    }
    const double pi_over_y00 = 11.136656;
    test_gltf_set(gltf, "extensions/EXT_lights_image_based",
                  "{'lights':[{'specularImageSize':1,'specularImages':[[%zu,%zu,%zu,%zu,%zu,%zu]],"
                  "'irradianceCoefficients':[[%f,%f,0],[0,0,0],[0,0,0],[0,0,0],[0,0,0],[0,0,0],"
                  "[0,0,0],[0,0,0],[0,0,0]]}]}",
                  first, first + 1, first + 2, first + 3, first + 4, first + 5, 0.5 * pi_over_y00,
                  0.25 * pi_over_y00);
    test_gltf_set(gltf, "scenes/0/extensions", "{'EXT_lights_image_based':{'light':0}}");
    test_gltf_set(gltf, "extensionsRequired", "['EXT_lights_image_based']");
}

static void set_meshopt_view(test_gltf *gltf, int version, int view, const char *members,
                             const uint8_t *packed, size_t size)
{
    char path[32];
    snprintf(path, sizeof path, "bufferViews/%d", view);
    test_gltf_set(gltf, path,
                  "{'buffer':1,'byteLength':48,'extensions':{'%s_meshopt_compression':"
                  "{'buffer':0,'byteOffset':%zu,'byteLength':%zu,%s}}}",
                  version ? "KHR" : "EXT", append(gltf, packed, size), size, members);
}

void test_gltf_pack_with_meshopt(test_gltf *gltf, int version)
{
    uint8_t packed[1024];
    float positions[4][3];
    uint32_t filtered[4][3];
    memcpy(positions, gltf->bytes, sizeof positions);
    meshopt_encodeFilterExp(filtered, 4, 12, 15, (const float *)positions,
                            meshopt_EncodeExpSeparate);
    size_t size =
        meshopt_encodeVertexBufferLevel(packed, sizeof packed, filtered, 4, 12, 2, version);
    set_meshopt_view(gltf, version, 0,
                     "'mode':'ATTRIBUTES','filter':'EXPONENTIAL','count':4,'byteStride':12", packed,
                     size);

    const uint32_t indices[] = {0, 1, 2, 2, 1, 3};
    size = version ? meshopt_encodeIndexSequence(packed, sizeof packed, indices, 6)
                   : meshopt_encodeIndexBuffer(packed, sizeof packed, indices, 6);
    set_meshopt_view(gltf, version, 3,
                     version ? "'mode':'INDICES','count':6,'byteStride':2"
                             : "'mode':'TRIANGLES','count':6,'byteStride':2",
                     packed, size);
    test_gltf_set(gltf, "accessors/3/componentType", "%d", GL_UNSIGNED_SHORT);
    test_gltf_set(
        gltf, "buffers/1", "{'byteLength':48%s}",
        version ? ",'uri':'absent.bin','extensions':{'KHR_meshopt_compression':{'fallback':true}}"
                : "");
}

void test_gltf_pack_with_draco(test_gltf *gltf)
{
    const unlost_bytes packed = test_read(TEST_DRACO_SQUARE);
    gltf->size = 0;
    append(gltf, packed.data, packed.size);
    test_gltf_set(gltf, "bufferViews", "[{'buffer':0,'byteLength':%zu}]", packed.size);
    free(packed.data);
    for (size_t i = 0; i < 4; i++)
        json_object_del(json_array_get(json_object_get(gltf->root, "accessors"), i), "bufferView");
    test_gltf_set(gltf, "meshes/0/primitives/0/extensions",
                  "{'KHR_draco_mesh_compression':{'bufferView':0,"
                  "'attributes':{'POSITION':0,'TEXCOORD_0':1,'NORMAL':2}}}");
}

test_gltf test_gltf_everything(void)
{
    test_gltf gltf = test_gltf_square();
    test_gltf_add_skin(&gltf);
    TEST_GLTF_FLOATS(&gltf, "SCALAR", 2, 0, 1);                       /* 7 */
    TEST_GLTF_FLOATS(&gltf, "VEC4", 2, 0, 0, 0, 1, 0, 0, 0.6f, 0.8f); /* 8 */
    TEST_GLTF_FLOATS(&gltf, "SCALAR", 6, 0, 0, 1, 1, 1, 0);           /* 9 */
    test_gltf_set(&gltf, "accessors/10",
                  "{'componentType':5126,'type':'VEC3','count':4,'sparse':{'count':2,"
                  "'indices':{'bufferView':3,'componentType':5121},'values':{'bufferView':0}}}");
    test_gltf_set(&gltf, "meshes/0/primitives/0/targets", "[{'POSITION':10,'NORMAL':1}]");
    test_gltf_set(&gltf, "meshes/0/primitives/1", "{'attributes':{'POSITION':0},'mode':3}");
    test_gltf_set(&gltf, "meshes/0/weights", "[0.1]");
    test_gltf_set(&gltf, "animations",
                  "[{'name':'wave','samplers':[{'input':7,'output':8},"
                  "{'input':7,'output':9,'interpolation':'CUBICSPLINE'}],'channels':["
                  "{'sampler':0,'target':{'node':2,'path':'rotation'}},"
                  "{'sampler':1,'target':{'node':0,'path':'weights'}}]}]");

    test_write_png("map.png", 2, 2, (uint32_t[]){0xc080ffff, 0x80c0ffff, 0x8080ff00, 0x40f0c0ff});
    test_gltf_texture(&gltf, "map.png", "{'magFilter':9728,'minFilter':9985,'wrapS':33648}");
    test_gltf_set(&gltf, "materials/0",
                  "{'alphaMode':'MASK','doubleSided':true,'emissiveFactor':[0.1,0,0],"
                  "'normalTexture':{'index':0,'scale':0.5},'occlusionTexture':{'index':0},"
                  "'emissiveTexture':{'index':0,'extensions':{'KHR_texture_transform':"
                  "{'rotation':1,'texCoord':0}}},'pbrMetallicRoughness':{'metallicFactor':0.3,"
                  "'baseColorTexture':{'index':0},'metallicRoughnessTexture':{'index':0}}}");
    test_gltf_set(&gltf, "extensions/KHR_lights_punctual",
                  "{'lights':[{'type':'spot','intensity':9,'spot':{'outerConeAngle':0.5}}]}");
    test_gltf_set(&gltf, "nodes/3",
                  "{'matrix':[1,0,0,0,0,1,0,0,0,0,1,0,0,0,3,1],"
                  "'extensions':{'KHR_lights_punctual':{'light':0}}}");
    test_gltf_set(
        &gltf, "materials/1",
        "{'pbrMetallicRoughness':{'metallicFactor':0,'roughnessFactor':0.4},'extensions':{"
        "'KHR_materials_ior':{'ior':1.3},'KHR_materials_emissive_strength':{},"
        "'KHR_materials_specular':{'specularColorTexture':{'index':0}},"
        "'KHR_materials_sheen':{'sheenColorFactor':[1,0,0],'sheenRoughnessFactor':0.6},"
        "'KHR_materials_clearcoat':{'clearcoatFactor':1,'clearcoatNormalTexture':{'index':0}},"
        "'KHR_materials_transmission':{'transmissionFactor':0.8},"
        "'KHR_materials_volume':{'thicknessFactor':1},'KHR_materials_anisotropy':{}}}");
    test_gltf_set(
        &gltf, "meshes/1",
        "{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':2},'indices':3,'material':1}]}");
    test_gltf_set(&gltf, "nodes/4",
                  "{'mesh':1,'translation':[0,0,1],'scale':[0.5,0.5,0.5],'extensions':"
                  "{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':10,'ROTATION':5}}}}");
    test_gltf_set(&gltf, "scenes/0/nodes", "[0,1,3,4]");
    test_gltf_add_image_light(&gltf, (uint32_t[]){0xff0000ff, 0x00ff00ff, 0x0000ffff, 0xffff00ff,
                                                  0xff00ff80, 0x00ffffff});
    return gltf;
}
