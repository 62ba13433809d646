#include "scene/formats/sky.h"

void ul_parse_sky(ul_reader *reader, unlost_bytes file, void *result)
{
    if (ul_starts_with(file, "#?"))
        ul_parse_radiance(reader, file, result);
    else if (ul_starts_with(file, "\x86\x16\x87\x96\xf6\xd6\x96\x36"))
        ul_parse_babylon_env(reader, file, result);
    else if (ul_starts_with(file, "DDS "))
        ul_parse_dds(reader, file, result);
    else
        ul_refuse(reader, "not a Radiance .hdr, Babylon .env or DDS file");
}

uint32_t ul_check_cube_size(ul_reader *reader, uint32_t size)
{
    if (size > UL_MAX_CUBE_SIZE)
        ul_refuse_as(reader, UNLOST_ERROR_OVER_LIMIT, "faces of %u pixels are over the limit of %d",
                     size, UL_MAX_CUBE_SIZE);
    if (size == 0 || (size & (size - 1)))
        ul_refuse(reader, "the faces' size, %u, is not a power of two", size);
    return (uint32_t)__builtin_ctz(size) + 1;
}
