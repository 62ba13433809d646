#include "layer/shaders/other_languages.h"

#include <string.h>

enum {
    SPIRV_MAGIC = 0x07230203,
    SPIRV_HEADER_WORDS = 5
};

/* The core operations, the two on flags, and the three that extensions add for floats. */
static bool is_atomic(uint32_t opcode)
{
    return (opcode >= 227 && opcode <= 242) || opcode == 318 || opcode == 319 || opcode == 5614 ||
           opcode == 5615 || opcode == 6035;
}

bool ul_spirv_has_atomics(const uint32_t *words, size_t count)
{
    if (!words || count < SPIRV_HEADER_WORDS || words[0] != SPIRV_MAGIC)
        return true;
    for (size_t at = SPIRV_HEADER_WORDS; at < count; at += words[at] >> 16)
        if (words[at] >> 16 == 0 || is_atomic(words[at] & 0xffff))
            return true;
    return false;
}

/* As in atomicAdd and imageAtomicAdd. */
bool ul_glsl_has_atomics(const char *code, size_t length)
{
    return memmem(code, length, "tomic", 5) != NULL;
}
