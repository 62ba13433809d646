/* A large write is not copied into the heap, nor is a staging buffer. The layer gets an address
 * above the heap's end, which stands for the browser's own bytes until the call returns. The layer
 * only passes such an address to the bridge, to the store and to memcpy, and anything else would
 * trap. */
#include "answers.h"

#include <stdint.h>

enum {
    WORTH_AN_INSTRUCTION = 128 /* memory.copy calls out of WebAssembly, so a loop wins below it. */
};

void JS_IMPORT(js_copy_lent)(void *to, const void *from, size_t size);

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*): the linker's name. */
void *__wrap_memcpy(void *to, const void *from, size_t size);

void *__wrap_memcpy(void *to, const void *from, size_t size)
{
    if ((intptr_t)from < 0) {
        js_copy_lent(to, from, size);
    } else if (size >= WORTH_AN_INSTRUCTION) {
        __builtin_memcpy(to, from, size);
    } else {
        size_t done = 0;
        for (; done + sizeof(uint64_t) <= size; done += sizeof(uint64_t))
            __builtin_memcpy((char *)to + done, (const char *)from + done, sizeof(uint64_t));
        for (; done < size; done++)
            ((char *)to)[done] = ((const char *)from)[done];
    }
    return to;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */
