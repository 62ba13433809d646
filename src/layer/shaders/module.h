/* A WGSL module, reduced to its variables, its functions, and what each function does to them. */
#pragma once

#include "layer/shaders/analysis.h"
#include "layer/shaders/tokens.h"

/* What is done to a variable, as bits. */
enum {
    /* Each of these gives the same value in any order, as long as it is the only one. */
    UL_ACCESS_ADD = 1 << 0,
    UL_ACCESS_MIN = 1 << 1,
    UL_ACCESS_MAX = 1 << 2,
    UL_ACCESS_AND = 1 << 3,
    UL_ACCESS_OR = 1 << 4,
    UL_ACCESS_XOR = 1 << 5,
    UL_ACCESS_ZERO = 1 << 6,
    UL_ACCESS_FLAG = 1 << 7, /* Stores the first other integer that the module stores at all. */
    UL_ACCESS_COMMUTING = (1 << 8) - 1,

    UL_ACCESS_LOAD = 1 << 8, /* Of an atomic or a texel. Plain loads are not recorded. */
    UL_ACCESS_STORE_TEXEL = 1 << 9,
    UL_ACCESS_STORE = 1 << 10,   /* To plain memory, which is never an atomic's. */
    UL_ACCESS_ORDERED = 1 << 11, /* An atomic whose order shows. */
    UL_ACCESS_UNKNOWN = 1 << 12, /* A pointer went where it cannot be followed. */
};

/* A module's variable, or a parameter that stands for one. */
typedef struct ul_wgsl_place {
    bool is_parameter, is_workgroup, is_bound;
    uint32_t group, binding; /* UL_WGSL_NONE if it is not a plain number. */
    uint32_t access;         /* A parameter: all that its function does through it. */
    uint32_t first_argument; /* A parameter: the list of uses that pass it another parameter. */
} ul_wgsl_place;

typedef enum ul_wgsl_use_kind {
    UL_USE_ACCESS,   /* Does `detail` to the place `target`. */
    UL_USE_ARGUMENT, /* Passes the place `target` as the parameter `detail`. */
    UL_USE_CALL,     /* Calls the function `target`. */
    UL_USE_RESULT,   /* Uses the result of an atomic that changes its variable. */
    UL_USE_BARRIER,  /* A workgroup barrier outside any branch or loop. */
} ul_wgsl_use_kind;

typedef struct ul_wgsl_use {
    ul_wgsl_use_kind kind;
    uint32_t target, detail;
    uint32_t next_argument;
} ul_wgsl_use;

typedef struct ul_wgsl_function {
    uint32_t name, body; /* Tokens. The parameters follow the name. */
    bool is_entry;
    ul_stage stage;
    uint32_t first_parameter, parameter_count;
    uint32_t first_use, end_use; /* In the order of the text. */
} ul_wgsl_function;

typedef enum ul_symbol_kind {
    UL_SYMBOL_BUILTIN, /* Not declared. */
    UL_SYMBOL_OTHER,
    UL_SYMBOL_CONST,    /* `index` is the first token of its value. */
    UL_SYMBOL_ALIAS,    /* `index` is the first token of its type. */
    UL_SYMBOL_FUNCTION, /* `index` is the function. */
    UL_SYMBOL_RESULT,   /* Holds the result of an atomic. */
    /* For these, `index` is a place. */
    UL_SYMBOL_VARIABLE,
    UL_SYMBOL_POINTER,
    UL_SYMBOL_TEXTURE, /* A storage texture, or an array of bindings. */
} ul_symbol_kind;

typedef struct ul_symbol {
    ul_symbol_kind kind;
    uint32_t index;
} ul_symbol;

typedef struct ul_wgsl_parameter {
    uint32_t name;
    ul_symbol symbol;
} ul_wgsl_parameter;

typedef struct ul_wgsl_module {
    ul_tokens tokens;
    ul_symbol *symbols; /* What each name means now. */
    ul_wgsl_place *places;
    ul_wgsl_function *functions;
    ul_wgsl_parameter *parameters;
    ul_wgsl_use *uses;
    uint32_t place_count, function_count, parameter_count, use_count;
    bool has_float_atomics;
} ul_wgsl_module;

/* Reads all but the bodies of functions. Whatever the status, `module` is to be freed. */
ul_wgsl_status ul_wgsl_read_declarations(ul_wgsl_module *module, const char *code, size_t length);
/* Then lists the uses of each function, and settles the access of each parameter. */
ul_wgsl_status ul_wgsl_read_bodies(ul_wgsl_module *module);
void ul_wgsl_module_free(ul_wgsl_module *module);
