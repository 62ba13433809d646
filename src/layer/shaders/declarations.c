/* Reads a module's declarations. They may come in any order, so one pass names them all and a
 * second looks at their types and attributes. */
#include <stdlib.h>
#include <string.h>

#include "layer/shaders/module.h"

enum {
    MAX_ALIASES = 32 /* In a chain, which also ends a cycle. */
};

/* Its attributes are the tokens from `start` to `keyword`. */
typedef struct declaration {
    uint32_t start, keyword, name, end;
} declaration;

/* The first token of a kind from `index` on, outside brackets; or the end of the text. */
static uint32_t find(const ul_tokens *tokens, uint32_t index, char kind)
{
    while (index < tokens->end && tokens->at[index].kind != kind)
        index = ul_tokens_skip(tokens, index);
    return index;
}

static uint32_t skip_attributes(const ul_tokens *tokens, uint32_t index)
{
    while (tokens->at[index].kind == '@' && tokens->at[index + 1].kind == UL_TOKEN_NAME) {
        index += 2;
        if (tokens->at[index].kind == '(')
            index = ul_tokens_skip(tokens, index);
    }
    return index;
}

/* The token after the attribute's name, or 0. */
static uint32_t attribute(const ul_tokens *tokens, declaration found, uint32_t word)
{
    for (uint32_t i = found.start; i < found.keyword; i = ul_tokens_skip(tokens, i))
        if (ul_token_is(&tokens->at[i], word))
            return i + 1;
    return 0;
}

/* False if there is none that we know at `start`. `name` is 0 for a directive. */
static bool delimit(const ul_tokens *tokens, uint32_t start, declaration *found)
{
    const uint32_t keyword = skip_attributes(tokens, start);
    const ul_token *token = &tokens->at[keyword];
    *found = (declaration){start, keyword, 0, keyword + 1};
    if (token->kind != UL_TOKEN_NAME)
        return token->kind == ';';

    char last = ';';
    switch (token->value) {
    case UL_WORD_const_assert:
    case UL_WORD_diagnostic:
    case UL_WORD_enable:
    case UL_WORD_requires:
        break;
    case UL_WORD_fn:
    case UL_WORD_struct:
        last = '{';
        found->name = keyword + 1;
        break;
    case UL_WORD_var:
        found->name = token[1].kind == '<' ? find(tokens, keyword, '>') + 1 : keyword + 1;
        break;
    case UL_WORD_alias:
    case UL_WORD_const:
    case UL_WORD_override:
        found->name = keyword + 1;
        break;
    default:
        return false;
    }
    found->end = ul_tokens_skip(tokens, find(tokens, keyword, last));
    return found->end <= tokens->end && found->name < found->end &&
           (!found->name || tokens->at[found->name].kind == UL_TOKEN_NAME);
}

static bool declare(ul_wgsl_module *module, declaration found)
{
    const ul_token *tokens = module->tokens.at;
    ul_symbol *symbol = &module->symbols[tokens[found.name].value];
    if (symbol->kind != UL_SYMBOL_BUILTIN)
        return false;
    *symbol = (ul_symbol){UL_SYMBOL_OTHER, 0};

    const uint32_t keyword = tokens[found.keyword].value;
    if (keyword == UL_WORD_alias)
        *symbol = (ul_symbol){UL_SYMBOL_ALIAS, found.name + 2};
    else if (keyword == UL_WORD_const && tokens[found.end - 3].kind == '=')
        *symbol = (ul_symbol){UL_SYMBOL_CONST, found.end - 2};
    return true;
}

/* Follows a chain of aliases, or of constants, to its last token. NULL if it is too long. */
static const ul_token *resolve(const ul_wgsl_module *module, uint32_t index, ul_symbol_kind kind)
{
    for (int step = 0; step < MAX_ALIASES; step++) {
        const ul_token *token = &module->tokens.at[index];
        if (token->kind != UL_TOKEN_NAME || module->symbols[token->value].kind != kind)
            return token;
        index = module->symbols[token->value].index;
    }
    return NULL;
}

/* What a name is, given the first token of its type. UL_SYMBOL_BUILTIN if that cannot be told. */
static ul_symbol_kind kind_of_type(const ul_wgsl_module *module, uint32_t index)
{
    const ul_token *type = resolve(module, index, UL_SYMBOL_ALIAS);
    if (!type || type->kind != UL_TOKEN_NAME)
        return UL_SYMBOL_BUILTIN;
    if (type->value == UL_WORD_ptr)
        return UL_SYMBOL_POINTER;
    if (type->value == UL_WORD_binding_array ||
        ul_wgsl_name_starts(module->tokens.names[type->value], "texture_storage"))
        return UL_SYMBOL_TEXTURE;
    return UL_SYMBOL_OTHER;
}

/* The value of an attribute, if it is a sum of integers, as preprocessors leave behind. */
static uint32_t number_in(const ul_wgsl_module *module, uint32_t open)
{
    const ul_token *tokens = module->tokens.at;
    uint64_t sum = tokens[open].kind == '(' ? 0 : UL_WGSL_NONE;
    for (uint32_t i = open + 1; sum < UL_WGSL_NONE && i < tokens[open].link; i++) {
        if (strchr("+(),", tokens[i].kind))
            continue;
        const ul_token *value = resolve(module, i, UL_SYMBOL_CONST);
        sum += value && value->kind == UL_TOKEN_NUMBER ? value->value : UL_WGSL_NONE;
    }
    return sum < UL_WGSL_NONE ? (uint32_t)sum : UL_WGSL_NONE;
}

static bool define_variable(ul_wgsl_module *module, declaration found)
{
    const ul_token *tokens = module->tokens.at;
    const bool has_address_space = found.name > found.keyword + 1;
    const ul_symbol_kind kind =
        has_address_space ? UL_SYMBOL_VARIABLE : kind_of_type(module, found.name + 2);
    if (kind < UL_SYMBOL_VARIABLE)
        return kind == UL_SYMBOL_OTHER;

    const uint32_t group = attribute(&module->tokens, found, UL_WORD_group);
    const uint32_t binding = attribute(&module->tokens, found, UL_WORD_binding);
    module->symbols[tokens[found.name].value] = (ul_symbol){kind, module->place_count};
    module->places[module->place_count++] = (ul_wgsl_place){
        .is_workgroup = ul_token_is(&tokens[found.keyword + 2], UL_WORD_workgroup),
        .is_bound = group || binding,
        .group = number_in(module, group),
        .binding = number_in(module, binding),
    };
    return true;
}

static bool define_parameters(ul_wgsl_module *module, uint32_t open)
{
    const ul_token *tokens = module->tokens.at;
    for (uint32_t i = open + 1; i < tokens[open].link; i = ul_tokens_skip(&module->tokens, i)) {
        if (tokens[i].kind != ':')
            continue;
        const ul_symbol symbol = {kind_of_type(module, i + 1), module->place_count};
        if (tokens[i - 1].kind != UL_TOKEN_NAME || symbol.kind == UL_SYMBOL_BUILTIN)
            return false;
        if (symbol.kind != UL_SYMBOL_OTHER)
            module->places[module->place_count++] =
                (ul_wgsl_place){.is_parameter = true, .first_argument = UL_WGSL_NONE};
        module->parameters[module->parameter_count++] =
            (ul_wgsl_parameter){tokens[i - 1].value, symbol};
    }
    return true;
}

static bool define_function(ul_wgsl_module *module, declaration found)
{
    static const uint32_t stages[] = {
        [UL_STAGE_VERTEX] = UL_WORD_vertex,
        [UL_STAGE_FRAGMENT] = UL_WORD_fragment,
        [UL_STAGE_COMPUTE] = UL_WORD_compute,
    };
    const ul_token *tokens = module->tokens.at;
    ul_wgsl_function function = {
        .name = found.name,
        .body = tokens[found.end - 1].link,
        .first_parameter = module->parameter_count,
    };
    if (tokens[found.name + 1].kind != '(' || !define_parameters(module, found.name + 1))
        return false;
    function.parameter_count = module->parameter_count - function.first_parameter;
    for (ul_stage stage = UL_STAGE_VERTEX; stage <= UL_STAGE_COMPUTE; stage++) {
        if (attribute(&module->tokens, found, stages[stage])) {
            function.is_entry = true;
            function.stage = stage;
        }
    }
    module->symbols[tokens[found.name].value] =
        (ul_symbol){UL_SYMBOL_FUNCTION, module->function_count};
    module->functions[module->function_count++] = function;
    return true;
}

static bool define(ul_wgsl_module *module, declaration found)
{
    const uint32_t keyword = module->tokens.at[found.keyword].value;
    if (keyword == UL_WORD_var)
        return define_variable(module, found);
    return keyword != UL_WORD_fn || define_function(module, found);
}

static bool each_declaration(ul_wgsl_module *module, bool (*visit)(ul_wgsl_module *, declaration))
{
    declaration found = {.end = UL_TOKEN_PADDING};
    while (found.end < module->tokens.end)
        if (!delimit(&module->tokens, found.end, &found) || (found.name && !visit(module, found)))
            return false;
    return true;
}

static bool has_float_atomics(const ul_wgsl_module *module)
{
    for (uint32_t i = UL_TOKEN_PADDING; i < module->tokens.end; i++) {
        const ul_token *token = &module->tokens.at[i];
        if (!ul_token_is(token, UL_WORD_atomic) || token[1].kind != '<')
            continue;
        const ul_token *type = resolve(module, i + 2, UL_SYMBOL_ALIAS);
        if (!type || !(ul_token_is(type, UL_WORD_u32) || ul_token_is(type, UL_WORD_i32) ||
                       ul_token_is(type, UL_WORD_u64) || ul_token_is(type, UL_WORD_i64)))
            return true;
    }
    return false;
}

ul_wgsl_status ul_wgsl_read_declarations(ul_wgsl_module *module, const char *code, size_t length)
{
    *module = (ul_wgsl_module){0};
    const ul_wgsl_status status = ul_tokens_read(&module->tokens, code, length);
    if (status != UL_WGSL_OK)
        return status;

    /* Each variable and function has a name of its own, and each parameter has a colon. */
    const size_t names = module->tokens.name_count;
    size_t colons = 1;
    for (uint32_t i = UL_TOKEN_PADDING; i < module->tokens.end; i++)
        colons += module->tokens.at[i].kind == ':';
    module->symbols = calloc(names, sizeof *module->symbols);
    module->functions = calloc(names, sizeof *module->functions);
    module->places = calloc(names + colons, sizeof *module->places);
    module->parameters = calloc(colons, sizeof *module->parameters);
    if (!module->symbols || !module->functions || !module->places || !module->parameters)
        return UL_WGSL_OUT_OF_MEMORY;

    if (!each_declaration(module, declare) || !each_declaration(module, define))
        return UL_WGSL_NOT_UNDERSTOOD;
    module->has_float_atomics = has_float_atomics(module);
    return UL_WGSL_OK;
}

void ul_wgsl_module_free(ul_wgsl_module *module)
{
    ul_tokens_free(&module->tokens);
    free(module->symbols);
    free(module->functions);
    free(module->places);
    free(module->parameters);
    free(module->uses);
}
