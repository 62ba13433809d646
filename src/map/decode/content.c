#include "map/decode/content.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

ul_content *ul_content_create(unlost_bytes bytes)
{
    ul_content *content = malloc(sizeof *content);
    if (!content) {
        free(bytes.data);
        return NULL;
    }
    atomic_init(&content->references, 1);
    content->bytes = bytes;
    return content;
}

ul_content *ul_content_retain(ul_content *content)
{
    atomic_fetch_add(&content->references, 1);
    return content;
}

void ul_content_release(ul_content *content)
{
    if (!content || atomic_fetch_sub(&content->references, 1) > 1)
        return;
    free(content->bytes.data);
    free(content);
}

void ul_decoded_clear(ul_decoded *decoded)
{
    ul_content_release(decoded->content);
    free(decoded->form.batches);
    *decoded = (ul_decoded){0};
}

uint64_t ul_name_hash(const char *name)
{
    const Bytef *bytes = (const Bytef *)name;
    const size_t size = strlen(name);
    return ((uint64_t)adler32_z(1, bytes, size) << 32) | crc32_z(0, bytes, size);
}
