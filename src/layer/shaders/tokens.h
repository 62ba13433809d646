/* WGSL as a flat list of tokens, with brackets matched and equal names numbered alike. Angle
 * brackets are not matched: telling a template from a comparison is never needed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UL_WGSL_NONE UINT32_MAX

typedef enum ul_wgsl_status {
    UL_WGSL_OK,
    UL_WGSL_NOT_UNDERSTOOD,
    UL_WGSL_OUT_OF_MEMORY,
} ul_wgsl_status;

/* Any other token is one character, which is its kind. */
enum {
    UL_TOKEN_EDGE = 0, /* Pads the list, so that looking a few tokens either way needs no check. */
    UL_TOKEN_NAME = 'a',
    UL_TOKEN_NUMBER = '0',
    UL_TOKEN_UPDATE = 'U',        /* ++, --, and compound assignments. */
    UL_TOKEN_GREATER_EQUAL = 'G', /* Also the end of a template, followed by `=`. */
    UL_TOKEN_OTHER = 'O',
    UL_TOKEN_PADDING = 4,
};

typedef struct ul_token {
    char kind;
    /* A name: its number. A number: its value, or UL_WGSL_NONE unless it is a plain integer. An
     * opening bracket: how many commas it holds, less a trailing one. A comma: which, from 1. */
    uint32_t value;
    /* A bracket: its partner. Any other token: the bracket around it, or 0. */
    uint32_t link;
} ul_token;

/* clang-format off */
#define UL_WGSL_WORDS(X)                                                                           \
    X(_) X(alias) X(atomic) X(binding) X(binding_array) X(case) X(compute) X(const)                \
    X(const_assert) X(diagnostic) X(enable) X(fn) X(fragment) X(group) X(i32) X(i64) X(if) X(let)  \
    X(override) X(ptr) X(requires) X(return) X(struct) X(switch) X(u32) X(u64) X(var) X(vertex)    \
    X(while) X(workgroup) X(workgroupBarrier)
/* clang-format on */
#define UL_WGSL_WORD_NUMBER(word) UL_WORD_##word,

/* These names have the same numbers in every text. */
enum {
    UL_WGSL_WORDS(UL_WGSL_WORD_NUMBER) UL_WORD_COUNT
};

typedef struct ul_wgsl_name {
    const char *text;
    uint32_t length;
} ul_wgsl_name;

typedef struct ul_tokens {
    ul_token *at; /* The text's own tokens are those from UL_TOKEN_PADDING to `end`. */
    uint32_t end;
    ul_wgsl_name *names; /* They point into the text. */
    uint32_t name_count;
} ul_tokens;

/* Whatever the status, `tokens` is to be freed. */
ul_wgsl_status ul_tokens_read(ul_tokens *tokens, const char *code, size_t length);
void ul_tokens_free(ul_tokens *tokens);

bool ul_wgsl_name_starts(ul_wgsl_name name, const char *prefix);

static inline bool ul_token_is(const ul_token *token, uint32_t word)
{
    return token->kind == UL_TOKEN_NAME && token->value == word;
}

/* The token after the one at `index`, or after its partner if it opens a bracket. */
static inline uint32_t ul_tokens_skip(const ul_tokens *tokens, uint32_t index)
{
    const uint32_t link = tokens->at[index].link;
    return (link > index ? link : index) + 1;
}
