#include "layer/base/copier.h"

static void deepen(ul_copier *copier, char *copy, const ul_layout *layout);

static void *duplicate(ul_copier *copier, const void *source, size_t count, size_t element_size)
{
    size_t size;
    void *copy = __builtin_mul_overflow(count, element_size, &size)
                     ? NULL
                     : ul_arena_take(&copier->arena, size);
    if (!copy) {
        copier->failed = true;
        return NULL;
    }
    return memcpy(copy, source, size);
}

void *ul_copy_array(ul_copier *copier, const void *source, size_t count, size_t element_size,
                    const ul_layout *layout)
{
    /* An empty array keeps its pointer: the backend may tell null from empty. */
    if (!source || !count || (copier->borrows && !layout))
        return (void *)source;
    char *copy = duplicate(copier, source, count, element_size);
    for (size_t i = 0; copy && layout && i < count; i++)
        deepen(copier, copy + i * element_size, layout);
    return copy;
}

void *ul_copy_struct(ul_copier *copier, const void *source, const ul_layout *layout)
{
    return ul_copy_array(copier, source, 1, layout->size, layout);
}

void *ul_copy_handles(ul_copier *copier, const void *handles, size_t count)
{
    if (!handles || !count)
        return (void *)handles;
    void **copy = (void **)duplicate(copier, handles, count, sizeof(void *));
    for (size_t i = 0; copy && i < count; i++)
        copy[i] = ul_copy_handle(copier, copy[i]);
    return (void *)copy;
}

WGPUStringView ul_copy_string(ul_copier *copier, WGPUStringView string)
{
    if (!string.data || copier->borrows)
        return string;
    size_t length = ul_text_length(string);
    const char *copy = length ? duplicate(copier, string.data, length, 1) : "";
    return (WGPUStringView){copy, copy ? length : 0};
}

#ifdef UL_HAS_C_STRINGS
static void *copy_c_strings(ul_copier *copier, const void *strings, size_t count)
{
    const char **copy = (const char **)ul_copy_array(copier, strings, count, sizeof *copy, NULL);
    for (size_t i = 0; copy && !copier->borrows && i < count; i++)
        if (copy[i])
            copy[i] = duplicate(copier, copy[i], strlen(copy[i]) + 1, 1);
    return (void *)copy;
}
#endif

/* A struct of unknown size cannot be kept. A borrowing copy links to it where it lies, provided
 * that no known struct, with handles of ours in it, lies behind it. */
static void *copy_chain(ul_copier *copier, const WGPUChainedStruct *link)
{
    const WGPUChainedStruct *unknown_tail = link;
    for (; link && !ul_layout_of_chained(link->sType); link = link->next)
        copier->unknown_chain = link->sType ? (uint32_t)link->sType : UINT32_MAX;
    if (!link)
        return copier->borrows ? (void *)unknown_tail : NULL;

    const ul_layout *layout = ul_layout_of_chained(link->sType);
    if (ul_unknown_name(layout))
        copier->unknown_chain = (uint32_t)link->sType;
    WGPUChainedStruct *copy = ul_copy_struct(copier, link, layout);
    if (copy)
        copy->next = copy_chain(copier, link->next);
    return copy;
}

static size_t count_of(const char *owner, const ul_field *field)
{
    if (!field->count_size)
        return 1;
    const void *count = owner + field->count_offset;
    return field->count_size == sizeof(uint32_t) ? *(const uint32_t *)count
                                                 : *(const size_t *)count;
}

static void *copy_pointee(ul_copier *copier, const char *owner, const ul_field *field,
                          void *pointer)
{
    switch (field->kind) {
    case UL_FIELD_HANDLE:
        return ul_copy_handle(copier, pointer);
    case UL_FIELD_HANDLES:
        return ul_copy_handles(copier, pointer, count_of(owner, field));
#ifdef UL_HAS_C_STRINGS
    case UL_FIELD_C_STRINGS:
        return copy_c_strings(copier, pointer, count_of(owner, field));
#endif
    case UL_FIELD_CHAIN:
        return copy_chain(copier, pointer);
    default:
        return ul_copy_array(copier, pointer, count_of(owner, field), field->element_size,
                             field->layout);
    }
}

/* Turns a shallow copy into a deep one. */
static void deepen(ul_copier *copier, char *copy, const ul_layout *layout)
{
    for (const ul_field *field = layout->fields; field->kind != UL_FIELD_END; field++) {
        void *slot = copy + field->offset;
        if (field->kind == UL_FIELD_INLINE) {
            deepen(copier, slot, field->layout);
        } else if (field->kind == UL_FIELD_STRING) {
            *(WGPUStringView *)slot = ul_copy_string(copier, *(WGPUStringView *)slot);
        } else {
            void *pointer;
            memcpy((void *)&pointer, slot, sizeof pointer);
            pointer = copy_pointee(copier, copy, field, pointer);
            memcpy(slot, (void *)&pointer, sizeof pointer);
        }
    }
}
