#include "scene/formats/json.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAX_JSON_MIB 256

json_t *ul_json_parse(ul_reader *reader, unlost_bytes text)
{
    if (text.size > (size_t)MAX_JSON_MIB << 20)
        ul_refuse_as(reader, UNLOST_ERROR_OVER_LIMIT, "the JSON is over the limit of %d MiB",
                     MAX_JSON_MIB);
    if (ul_starts_with(text, "\xff\xfe") || ul_starts_with(text, "\xfe\xff"))
        ul_refuse(reader, "the text is UTF-16; save it as UTF-8");
    if (ul_starts_with(text, "\xef\xbb\xbf"))
        text = (unlost_bytes){text.data + 3, text.size - 3};
    while (text.size && text.data[text.size - 1] == 0) /* Some exporters pad with zeros. */
        text.size--;

    json_error_t fault;
    reader->json = json_loadb((const char *)text.data, text.size, JSON_DECODE_INT_AS_REAL, &fault);
    if (!reader->json)
        ul_refuse(reader, "not valid JSON at line %d: %s", fault.line, fault.text);
    if (!json_is_object(reader->json))
        ul_refuse(reader, "the JSON is not an object");
    return reader->json;
}

static json_t *member(ul_reader *reader, const json_t *object, const char *key, json_type type,
                      const char *expected)
{
    json_t *value = json_object_get(object, key);
    if (value && json_typeof(value) != type)
        ul_refuse(reader, "\"%s\" is not %s", key, expected);
    return value;
}

json_t *ul_json_object(ul_reader *reader, const json_t *object, const char *key)
{
    return member(reader, object, key, JSON_OBJECT, "an object");
}

json_t *ul_json_array(ul_reader *reader, const json_t *object, const char *key)
{
    return member(reader, object, key, JSON_ARRAY, "an array");
}

const char *ul_json_text(ul_reader *reader, const json_t *object, const char *key)
{
    return json_string_value(member(reader, object, key, JSON_STRING, "a string"));
}

bool ul_json_flag(ul_reader *reader, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (value && !json_is_boolean(value))
        ul_refuse(reader, "\"%s\" is neither true nor false", key);
    return json_is_true(value);
}

static double as_number(ul_reader *reader, const json_t *value, const char *what)
{
    if (!value)
        ul_refuse(reader, "\"%s\" is missing", what);
    if (!json_is_real(value))
        ul_refuse(reader, "\"%s\" is not a number", what);
    if (fabs(json_real_value(value)) > FLT_MAX)
        ul_refuse(reader, "\"%s\" is too large: %g", what, json_real_value(value));
    return json_real_value(value);
}

float ul_json_float(ul_reader *reader, const json_t *object, const char *key, float absent)
{
    const json_t *value = json_object_get(object, key);
    return value ? (float)as_number(reader, value, key) : absent;
}

static uint32_t as_whole(ul_reader *reader, const json_t *value, const char *what)
{
    const double number = as_number(reader, value, what);
    if (number < 0 || number != floor(number))
        ul_refuse(reader, "\"%s\" is %g, not a whole number from 0 up", what, number);
    if (number > INT32_MAX)
        ul_refuse_as(reader, UNLOST_ERROR_OVER_LIMIT, "\"%s\" is %.12g, over the limit of %d", what,
                     number, INT32_MAX);
    return (uint32_t)number;
}

uint32_t ul_json_whole(ul_reader *reader, const json_t *object, const char *key, uint32_t absent)
{
    const json_t *value = json_object_get(object, key);
    return value || absent == UL_REQUIRED ? as_whole(reader, value, key) : absent;
}

uint32_t ul_json_as_index(ul_reader *reader, const json_t *value, const char *what, size_t count)
{
    const uint32_t index = as_whole(reader, value, what);
    if (index >= count)
        ul_refuse(reader, "\"%s\" is out of range: index %u of %zu", what, index, count);
    return index;
}

uint32_t ul_json_index(ul_reader *reader, const json_t *object, const char *key, size_t count)
{
    const json_t *value = json_object_get(object, key);
    return value ? ul_json_as_index(reader, value, key, count) : UL_NONE;
}

uint32_t ul_json_choice(ul_reader *reader, const json_t *object, const char *key,
                        const char *const *names, uint32_t absent)
{
    const char *text = ul_json_text(reader, object, key);
    if (!text && absent == UL_REQUIRED)
        ul_refuse(reader, "\"%s\" is missing", key);
    if (!text)
        return absent;
    for (uint32_t i = 0; names[i]; i++)
        if (strcmp(text, names[i]) == 0)
            return i;
    ul_refuse(reader, "\"%s\" cannot be \"%.60s\"", key, text);
}

void ul_json_as_floats(ul_reader *reader, const json_t *value, const char *what, float *out,
                       size_t count)
{
    if (!json_is_array(value) || json_array_size(value) != count)
        ul_refuse(reader, "\"%s\" is not an array of %zu numbers", what, count);
    for (size_t i = 0; i < count; i++)
        out[i] = (float)as_number(reader, json_array_get(value, i), what);
}

bool ul_json_floats(ul_reader *reader, const json_t *object, const char *key, float *out,
                    size_t count)
{
    const json_t *value = json_object_get(object, key);
    if (value)
        ul_json_as_floats(reader, value, key, out, count);
    return value != NULL;
}

json_t *ul_json_enter(ul_reader *reader, const json_t *array, const char *name, size_t index)
{
    snprintf(reader->where, sizeof reader->where, "%s[%zu]", name, index);
    json_t *element = json_array_get(array, index);
    if (!json_is_object(element))
        ul_refuse(reader, "not an object");
    return element;
}
