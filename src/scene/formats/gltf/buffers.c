/* Where the bytes are: URIs, buffers, their views, and images. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "scene/formats/gltf/document.h"

/* A percent sign that begins no escape is left alone, since exporters forget to encode names. */
static size_t unescape(const char *text, char *out)
{
    size_t size = 0;
    for (; *text; text++) {
        if (text[0] == '%' && isxdigit((uint8_t)text[1]) && isxdigit((uint8_t)text[2])) {
            out[size++] = (char)strtol((char[]){text[1], text[2], 0}, NULL, 16);
            text += 2;
        } else {
            out[size++] = *text;
        }
    }
    return size;
}

/* Works in place, and returns the new size. */
static size_t decode_base64(ul_reader *reader, char *text, size_t length)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t size = 0;
    uint32_t bits = 0, bit_count = 0;
    for (size_t i = 0; i < length && text[i] != '='; i++) {
        const char *digit = text[i] ? strchr(digits, text[i]) : NULL;
        if (!digit)
            ul_refuse(reader, "the data URI is not base64 at character %zu", i);
        bits = bits << 6 | (uint32_t)(digit - digits);
        if ((bit_count += 6) >= 8)
            text[size++] = (char)(bits >> (bit_count -= 8));
    }
    return size;
}

static unlost_bytes read_data_uri(ul_reader *reader, const char *uri)
{
    const char *comma = strchr(uri, ',');
    if (!comma)
        ul_refuse(reader, "the data URI has no comma");
    char *data = UL_TAKE(reader, char, strlen(comma));
    size_t size = unescape(comma + 1, data);
    if (comma - uri >= 7 && strncasecmp(comma - 7, ";base64", 7) == 0)
        size = decode_base64(reader, data, size);
    return (unlost_bytes){(uint8_t *)data, size};
}

/* In a path, the reference is decoded. In a URL, what should have been encoded is. */
static char *resolve(ul_reader *reader, const char *reference)
{
    const char *base = reader->location;
    const bool url = strncasecmp(base, "http://", 7) == 0 ||
                     strncasecmp(base, "https://", 8) == 0 || strncasecmp(base, "file://", 7) == 0;
    const char *path = url ? strstr(base, "://") + 3 : base;
    const char *end = path + (url ? strcspn(path, "?#") : strlen(path));
    const char *slash = memrchr(path, '/', (size_t)(end - path));
    const int folder = (int)((slash ? slash : url ? end : base) - base);

    /* With a folder always before it, no reference can become a URL or a host. */
    char *location = UL_TAKE(reader, char, (size_t)folder + 3 * strlen(reference) + 3);
    char *name = location + sprintf(location, "%.*s%s/", folder, base, slash || url ? "" : ".");
    if (!url) {
        const size_t size = unescape(reference, name);
        if (size != strlen(name))
            ul_refuse(reader, "the URI holds a zero byte");
        return location;
    }
    for (const uint8_t *c = (const uint8_t *)reference; *c; c++)
        name += sprintf(name, *c <= ' ' || *c >= 127 ? "%%%02X" : "%c", *c);
    return location;
}

/* Exporters on Windows write its separators, plain or escaped. */
static const char *with_slashes(ul_reader *reader, const char *uri)
{
    char *copy = UL_TAKE(reader, char, strlen(uri) + 1);
    for (char *out = copy; *uri; out++) {
        const bool escaped = strncasecmp(uri, "%5c", 3) == 0;
        *out = *uri;
        if (escaped || *uri == '\\')
            *out = '/';
        uri += escaped ? 3 : 1;
    }
    return copy;
}

/* A model reaches only what lies where it came from: it names no host and no absolute path. */
static unlost_bytes read_uri(ul_reader *reader, const char *uri)
{
    if (strncasecmp(uri, "data:", 5) == 0)
        return read_data_uri(reader, uri);
    const char *reference = with_slashes(reader, uri);
    if (!*reference || *reference == '/' || reference[strcspn(reference, ":/")] == ':')
        ul_refuse_as(reader, UNLOST_ERROR_UNSUPPORTED,
                     "the URI \"%.100s\" is neither relative nor data", uri);
    return ul_fetch(reader, resolve(reader, reference));
}

/* The bytes that a view, or its meshopt extension, picks from a buffer. */
static unlost_bytes read_range(ul_reader *reader, const json_t *range, const unlost_bytes *buffers,
                               uint32_t buffer_count)
{
    const uint32_t index =
        ul_json_as_index(reader, json_object_get(range, "buffer"), "buffer", buffer_count);
    if (!buffers[index].data)
        ul_refuse(reader, "buffers[%u] has no \"uri\", and there is no binary chunk for it", index);
    const uint32_t offset = ul_json_whole(reader, range, "byteOffset", 0);
    const uint32_t size = ul_json_whole(reader, range, "byteLength", UL_REQUIRED);
    return ul_slice(reader, buffers[index], offset, size, "the view");
}

const ul_buffer_view *ul_gltf_view(ul_document *document, const json_t *object)
{
    const json_t *index = json_object_get(object, "bufferView");
    return &document->views[ul_json_as_index(document->reader, index, "bufferView",
                                             document->view_count)];
}

void ul_gltf_read_buffers(ul_document *document)
{
    ul_reader *reader = document->reader;
    uint32_t buffer_count;
    const json_t *list = ul_gltf_list(document, "buffers", &buffer_count);
    unlost_bytes *buffers = UL_TAKE(reader, unlost_bytes, buffer_count);
    for (uint32_t i = 0; i < buffer_count; i++) {
        const json_t *buffer = ul_json_enter(reader, list, "buffers", i);
        const uint32_t size = ul_json_whole(reader, buffer, "byteLength", UL_REQUIRED);
        const char *uri = ul_json_text(reader, buffer, "uri");
        /* A buffer that only stands in for meshopt's views is not read, and may have no data. */
        if (ul_json_flag(reader, ul_gltf_meshopt_of(reader, buffer), "fallback") ||
            (!uri && (i > 0 || !document->binary.data)))
            continue;
        buffers[i] = ul_slice(reader, uri ? read_uri(reader, uri) : document->binary, 0, size,
                              uri && strlen(uri) < 100 ? uri : "the data");
    }

    list = ul_gltf_list(document, "bufferViews", &document->view_count);
    document->views = UL_TAKE(reader, ul_buffer_view, document->view_count);
    for (uint32_t i = 0; i < document->view_count; i++) {
        const json_t *view = ul_json_enter(reader, list, "bufferViews", i);
        const json_t *meshopt = ul_gltf_meshopt_of(reader, view);
        const unlost_bytes bytes =
            read_range(reader, meshopt ? meshopt : view, buffers, buffer_count);
        document->views[i].bytes = meshopt ? ul_gltf_unpack_meshopt(reader, meshopt, bytes) : bytes;
        document->views[i].stride = ul_json_whole(reader, view, "byteStride", 0);
    }

    ul_gltf_list(document, "images", &document->gltf->image_count);
    document->gltf->images = UL_TAKE(reader, unlost_bytes, document->gltf->image_count);
}

unlost_bytes ul_gltf_image(ul_document *document, uint32_t index)
{
    ul_reader *reader = document->reader;
    unlost_bytes *bytes = &document->gltf->images[index];
    if (bytes->data)
        return *bytes;

    char where[sizeof reader->where];
    memcpy(where, reader->where, sizeof where);
    const json_t *image =
        ul_json_enter(reader, json_object_get(document->root, "images"), "images", index);
    const char *uri = ul_json_text(reader, image, "uri");
    const uint32_t view = ul_json_index(reader, image, "bufferView", document->view_count);
    if (!uri && view == UL_NONE)
        ul_refuse(reader, "it has neither a \"uri\" nor a \"bufferView\"");
    *bytes = uri ? read_uri(reader, uri) : document->views[view].bytes;
    memcpy(reader->where, where, sizeof where);
    return *bytes;
}
