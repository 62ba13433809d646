#include "layer/shaders/tokens.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_LENGTH = 64 << 20,
    MAX_PROBES = 256, /* Names that are made to collide must not take quadratic time. */
    UNTERMINATED = '"',
};

typedef struct scanner {
    const unsigned char *at, *end;
} scanner;

typedef struct name_table {
    uint32_t *slots; /* A name's number + 1, or 0. */
    uint32_t mask;
} name_table;

static bool take(scanner *text, const char *bytes)
{
    const size_t length = strlen(bytes);
    if ((size_t)(text->end - text->at) < length || memcmp(text->at, bytes, length) != 0)
        return false;
    text->at += length;
    return true;
}

static bool take_line_break(scanner *text)
{
    if (*text->at >= '\n' && *text->at <= '\r') {
        text->at++;
        return true;
    }
    return *text->at >= 0x80 &&
           (take(text, "\xc2\x85") || take(text, "\xe2\x80\xa8") || take(text, "\xe2\x80\xa9"));
}

static bool take_blank(scanner *text)
{
    if (*text->at == ' ' || *text->at == '\t') {
        text->at++;
        return true;
    }
    return take_line_break(text) ||
           (*text->at >= 0x80 && (take(text, "\xe2\x80\x8e") || take(text, "\xe2\x80\x8f")));
}

/* False if a comment never ends. */
static bool skip_blanks(scanner *text)
{
    size_t depth = 0;
    while (text->at < text->end) {
        if (take(text, "/*"))
            depth++;
        else if (depth > 0 && take(text, "*/"))
            depth--;
        else if (depth > 0)
            text->at++;
        else if (take(text, "//"))
            while (text->at < text->end && !take_line_break(text))
                text->at++;
        else if (!take_blank(text))
            break;
    }
    return depth == 0;
}

static bool is_digit(unsigned char c)
{
    return c >= '0' && c <= '9';
}

/* Beyond ASCII, valid WGSL has only blanks and parts of names. */
static bool is_in_word(scanner text)
{
    const unsigned char c = *text.at;
    if (c >= 0x80)
        return !take_blank(&text);
    return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static char take_operator(scanner *text)
{
    if (take(text, "++") || take(text, "--") || take(text, "<<=") || take(text, ">>="))
        return UL_TOKEN_UPDATE;
    if (take(text, ">="))
        return UL_TOKEN_GREATER_EQUAL;
    if (take(text, "==") || take(text, "!=") || take(text, "<=") || take(text, "&&"))
        return UL_TOKEN_OTHER;
    const char c = (char)*text->at++;
    if (c == '\0')
        return UNTERMINATED;
    if (strchr("+-*/%&|^", c) && take(text, "="))
        return UL_TOKEN_UPDATE;
    return c;
}

/* Takes one token, which begins at `*start`, and returns its kind. */
static char take_token(scanner *text, const unsigned char **start)
{
    if (!skip_blanks(text))
        return UNTERMINATED;
    *start = text->at;
    if (text->at == text->end)
        return UL_TOKEN_EDGE;
    if (!is_in_word(*text))
        return take_operator(text);
    const bool number = is_digit(*text->at);
    while (text->at < text->end && (is_in_word(*text) || (number && *text->at == '.')))
        text->at++;
    return number ? UL_TOKEN_NUMBER : UL_TOKEN_NAME;
}

static uint32_t integer_of(const unsigned char *start, size_t length)
{
    char digits[16] = {0};
    if (length >= sizeof digits)
        return UL_WGSL_NONE;
    memcpy(digits, start, length);
    char *rest = NULL;
    const unsigned long long value = strtoull(digits, &rest, (digits[1] | 0x20) == 'x' ? 16 : 10);
    rest += *rest == 'u' || *rest == 'i';
    return *rest || value > UL_WGSL_NONE ? UL_WGSL_NONE : (uint32_t)value;
}

static uint32_t number_name(ul_tokens *tokens, const name_table *table, ul_wgsl_name name)
{
    uint32_t hash = 2166136261U;
    for (uint32_t i = 0; i < name.length; i++)
        hash = (hash ^ (unsigned char)name.text[i]) * 16777619U;
    hash ^= hash >> 15;
    for (uint32_t probe = 0; probe < MAX_PROBES; probe++) {
        uint32_t *slot = &table->slots[(hash + probe) & table->mask];
        if (*slot == 0) {
            tokens->names[tokens->name_count] = name;
            *slot = ++tokens->name_count;
        }
        const ul_wgsl_name *known = &tokens->names[*slot - 1];
        if (known->length == name.length && memcmp(known->text, name.text, name.length) == 0)
            return *slot - 1;
    }
    return UL_WGSL_NONE;
}

/* Links the token at `index`. While a bracket is open, its link is the one around it. */
static bool nest(ul_token *tokens, uint32_t index, uint32_t *open)
{
    ul_token *token = &tokens[index];
    ul_token *around = &tokens[*open];
    token->link = *open;
    if (token->kind == '(' || token->kind == '[' || token->kind == '{') {
        *open = index;
    } else if (token->kind == ',') {
        token->value = ++around->value;
    } else if (token->kind == ')' || token->kind == ']' || token->kind == '}') {
        if (around->kind != (token->kind == ')' ? '(' : token->kind == ']' ? '[' : '{'))
            return false;
        around->value -= token[-1].kind == ',';
        *open = around->link;
        around->link = index;
    }
    return true;
}

static bool fill(ul_tokens *tokens, const name_table *table, scanner text)
{
#define WORD(word) {#word, sizeof #word - 1},
    static const ul_wgsl_name words[] = {UL_WGSL_WORDS(WORD)};
    for (uint32_t i = 0; i < UL_WORD_COUNT; i++)
        number_name(tokens, table, words[i]);

    uint32_t open = 0;
    for (uint32_t i = UL_TOKEN_PADDING; i < tokens->end; i++) {
        const unsigned char *start = text.at;
        ul_token *token = &tokens->at[i];
        token->kind = take_token(&text, &start);
        const uint32_t length = (uint32_t)(text.at - start);
        if (token->kind == UL_TOKEN_NUMBER) {
            token->value = integer_of(start, length);
        } else if (token->kind == UL_TOKEN_NAME) {
            token->value = number_name(tokens, table, (ul_wgsl_name){(const char *)start, length});
            if (token->value == UL_WGSL_NONE)
                return false;
        }
        if (!nest(tokens->at, i, &open))
            return false;
    }
    return open == 0;
}

ul_wgsl_status ul_tokens_read(ul_tokens *tokens, const char *code, size_t length)
{
    *tokens = (ul_tokens){.end = UL_TOKEN_PADDING};
    if (length == 0 || length > MAX_LENGTH)
        return UL_WGSL_NOT_UNDERSTOOD;

    const scanner text = {(const unsigned char *)code, (const unsigned char *)code + length};
    scanner counting = text;
    const unsigned char *start = NULL;
    uint32_t names = UL_WORD_COUNT;
    for (char kind; (kind = take_token(&counting, &start)) != UL_TOKEN_EDGE; tokens->end++) {
        if (kind == UNTERMINATED)
            return UL_WGSL_NOT_UNDERSTOOD;
        names += kind == UL_TOKEN_NAME;
    }

    name_table table = {.mask = 1};
    while (table.mask < 2 * names)
        table.mask = (2 * table.mask) + 1;
    table.slots = calloc(table.mask + 1, sizeof *table.slots);
    tokens->names = calloc(names, sizeof *tokens->names);
    tokens->at = calloc(tokens->end + UL_TOKEN_PADDING, sizeof *tokens->at);
    ul_wgsl_status status = UL_WGSL_OUT_OF_MEMORY;
    if (table.slots && tokens->names && tokens->at)
        status = fill(tokens, &table, text) ? UL_WGSL_OK : UL_WGSL_NOT_UNDERSTOOD;
    free(table.slots);
    return status;
}

void ul_tokens_free(ul_tokens *tokens)
{
    free(tokens->at);
    free(tokens->names);
}

bool ul_wgsl_name_starts(ul_wgsl_name name, const char *prefix)
{
    const size_t length = strlen(prefix);
    return name.length >= length && memcmp(name.text, prefix, length) == 0;
}
