/* Reads the bodies of functions, with no syntax tree. In WGSL a pointer or a reference is always
 * one name, with `&`, `*`, parentheses, indices and members around it. So each name that stands for
 * a place is widened to that expression, and the tokens on either side say what is done to it. */
#include <stdlib.h>
#include <string.h>

#include "layer/shaders/module.h"

/* What a name meant before a local declaration, which lasts until the token `until`. */
typedef struct shadowed {
    uint32_t name, until;
    ul_symbol symbol;
} shadowed;

typedef struct reader {
    ul_wgsl_module *module;
    const ul_token *tokens;
    shadowed *scope;
    uint32_t depth;

    /* A local declaration takes effect at its semicolon, so that its value sees the outer name. */
    uint32_t declared; /* The token of its name, or 0. */
    bool is_let;
    ul_symbol meaning;

    uint32_t templated;      /* The token of a known function whose template is being read, or 0. */
    uint32_t templated_open; /* The parenthesis that followed that template. */
    uint32_t flag;           /* What UL_ACCESS_FLAG stores, or 0. */
} reader;

/* The tokens from `first` to `last`. `symbol` says whether they make a pointer. */
typedef struct expression {
    uint32_t first, last;
    ul_symbol symbol;
} expression;

/* What a built-in function does to its first argument. */
static uint32_t access_of_builtin(ul_wgsl_name name)
{
    static const struct {
        const char *name;
        uint32_t access;
        bool is_prefix;
    } builtins[] = {
        {"atomicAdd", UL_ACCESS_ADD, false},
        {"atomicSub", UL_ACCESS_ADD, false},
        {"atomicMin", UL_ACCESS_MIN, false},
        {"atomicMax", UL_ACCESS_MAX, false},
        {"atomicAnd", UL_ACCESS_AND, false},
        {"atomicOr", UL_ACCESS_OR, false},
        {"atomicXor", UL_ACCESS_XOR, false},
        {"atomicLoad", UL_ACCESS_LOAD, false},
        {"atomicStore", UL_ACCESS_ZERO, false},
        {"atomicExchange", UL_ACCESS_ORDERED, false},
        {"atomicCompareExchangeWeak", UL_ACCESS_ORDERED, false},
        {"textureAtomicAdd", UL_ACCESS_ADD, false},
        {"textureAtomicMin", UL_ACCESS_MIN, false},
        {"textureAtomicMax", UL_ACCESS_MAX, false},
        {"textureAtomicAnd", UL_ACCESS_AND, false},
        {"textureAtomicOr", UL_ACCESS_OR, false},
        {"textureAtomicXor", UL_ACCESS_XOR, false},
        {"textureLoad", UL_ACCESS_LOAD, false},
        {"textureStore", UL_ACCESS_STORE_TEXEL, false},
        {"workgroupUniformLoad", UL_ACCESS_LOAD, false},
        {"subgroupMatrixStore", UL_ACCESS_STORE, false},
        {"subgroupMatrixLoad", 0, false},
        {"coopLoad", 0, true},
        {"arrayLength", 0, false},
        {"textureDimensions", 0, false},
        {"textureGather", 0, true},
        {"textureNum", 0, true},
        {"textureSample", 0, true},
    };
    for (size_t i = 0; i < sizeof builtins / sizeof *builtins; i++)
        if ((builtins[i].is_prefix || strlen(builtins[i].name) == name.length) &&
            ul_wgsl_name_starts(name, builtins[i].name))
            return builtins[i].access;
    return UL_ACCESS_UNKNOWN;
}

static void add_use(reader *in, ul_wgsl_use_kind kind, uint32_t target, uint32_t detail)
{
    ul_wgsl_module *module = in->module;
    ul_wgsl_use use = {kind, target, detail, UL_WGSL_NONE};
    if (kind == UL_USE_ACCESS && module->places[target].is_parameter) {
        module->places[target].access |= detail;
        return;
    }
    if (kind == UL_USE_ARGUMENT && module->places[target].is_parameter) {
        use.next_argument = module->places[detail].first_argument;
        module->places[detail].first_argument = module->use_count;
    }
    module->uses[module->use_count++] = use;
}

/* After `>` it may be a comparison instead, which makes the answer more careful. */
static bool opens_call(const ul_token *open)
{
    const ul_token *before = open - 1;
    if (before->kind != UL_TOKEN_NAME)
        return before->kind == '>';
    return before->value != UL_WORD_if && before->value != UL_WORD_while &&
           before->value != UL_WORD_switch && before->value != UL_WORD_case &&
           before->value != UL_WORD_return;
}

/* A binary `&` or `*` is taken in too. That does no harm, as its other operand then stands between
 * the expression and anything that could store through it. */
static expression widen(const ul_token *tokens, uint32_t index, ul_symbol symbol)
{
    expression found = {index, index, symbol};
    for (;;) {
        const ul_token *before = &tokens[found.first - 1];
        const ul_token *after = &tokens[found.last + 1];
        ul_symbol_kind kind = UL_SYMBOL_VARIABLE;
        if (after->kind == '[') {
            found.last = after->link;
        } else if (after->kind == '.' && after[1].kind == UL_TOKEN_NAME) {
            found.last += 2;
        } else if (before->kind == '*' || before->kind == '&') {
            found.first--;
            kind = before->kind == '&' ? UL_SYMBOL_POINTER : UL_SYMBOL_VARIABLE;
        } else if (before->kind == '(' && after->kind == ')' && !opens_call(before)) {
            found.first--;
            found.last++;
            continue;
        } else {
            return found;
        }
        if (symbol.kind != UL_SYMBOL_TEXTURE)
            found.symbol.kind = kind;
    }
}

/* Invocations that all store one number, as when they raise an error flag, agree in any order. */
static uint32_t access_of_store(reader *in, const ul_token *value)
{
    if (value->kind != UL_TOKEN_NUMBER || value->value == UL_WGSL_NONE ||
        (value[1].kind != ')' && value[1].kind != ','))
        return UL_ACCESS_ORDERED;
    if (value->value == 0)
        return UL_ACCESS_ZERO;
    if (in->flag == 0)
        in->flag = value->value;
    return value->value == in->flag ? UL_ACCESS_FLAG : UL_ACCESS_ORDERED;
}

static uint32_t access_of_argument(reader *in, uint32_t callee, expression argument)
{
    const uint32_t access = access_of_builtin(in->module->tokens.names[in->tokens[callee].value]);
    if (in->tokens[argument.first - 1].kind != '(' || access == UL_ACCESS_UNKNOWN)
        return access == 0 || argument.symbol.kind == UL_SYMBOL_VARIABLE ? 0 : UL_ACCESS_UNKNOWN;
    if (access == UL_ACCESS_ZERO)
        return access_of_store(in, &in->tokens[argument.last + 2]);
    if ((access & UL_ACCESS_COMMUTING) && in->module->has_float_atomics)
        return UL_ACCESS_ORDERED;
    return access;
}

static void read_argument(reader *in, expression argument)
{
    const ul_wgsl_module *module = in->module;
    const ul_token *before = &in->tokens[argument.first - 1];
    const uint32_t open = before->kind == '(' ? argument.first - 1 : before->link;
    const uint32_t callee = open == in->templated_open ? in->templated : open - 1;
    const ul_symbol called = in->tokens[callee].kind == UL_TOKEN_NAME
                                 ? module->symbols[in->tokens[callee].value]
                                 : (ul_symbol){UL_SYMBOL_OTHER, 0};
    uint32_t access = argument.symbol.kind == UL_SYMBOL_VARIABLE ? 0 : UL_ACCESS_UNKNOWN;

    if (called.kind == UL_SYMBOL_BUILTIN) {
        access = access_of_argument(in, callee, argument);
    } else if (called.kind == UL_SYMBOL_FUNCTION && in->tokens[open].kind == '(') {
        /* A comma in a template among the arguments would spoil their positions. */
        const ul_wgsl_function *function = &module->functions[called.index];
        const uint32_t position = before->kind == '(' ? 0 : before->value;
        if (in->tokens[open].value + 1 == function->parameter_count &&
            position < function->parameter_count) {
            const ul_symbol to = module->parameters[function->first_parameter + position].symbol;
            if (to.kind != UL_SYMBOL_OTHER) {
                add_use(in, UL_USE_ARGUMENT, argument.symbol.index, to.index);
                return;
            }
        }
    }
    if (access)
        add_use(in, UL_USE_ACCESS, argument.symbol.index, access);
}

static bool is_discarded(const ul_token *first)
{
    return first[-1].kind == '=' && ul_token_is(&first[-2], UL_WORD__);
}

static void read_place(reader *in, uint32_t index, ul_symbol symbol)
{
    const expression found = widen(in->tokens, index, symbol);
    const char before = in->tokens[found.first - 1].kind;
    const char after = in->tokens[found.last + 1].kind;
    const bool is_value = before == '=' || before == UL_TOKEN_GREATER_EQUAL ||
                          before == UL_TOKEN_UPDATE; /* A type may end in `>` or `>>`. */

    if (after == '=' || after == UL_TOKEN_UPDATE) {
        add_use(in, UL_USE_ACCESS, symbol.index, UL_ACCESS_STORE);
    } else if ((before == '(' || before == ',') && (after == ')' || after == ',')) {
        read_argument(in, found);
    } else if (is_value && after == ';' && found.symbol.kind != UL_SYMBOL_VARIABLE) {
        if (in->declared && in->is_let)
            in->meaning = found.symbol;
        else if (!is_discarded(&in->tokens[found.first]))
            add_use(in, UL_USE_ACCESS, symbol.index, UL_ACCESS_UNKNOWN);
    }
}

static void read_builtin(reader *in, uint32_t index, uint32_t body)
{
    const ul_token *token = &in->tokens[index];
    const bool starts_statement =
        token[-1].kind == ';' || token[-1].kind == '{' || token[-1].kind == '}';
    if (token->value == UL_WORD_workgroupBarrier && starts_statement && token->link == body)
        add_use(in, UL_USE_BARRIER, 0, 0);

    const ul_wgsl_name name = in->module->tokens.names[token->value];
    if (token[1].kind == '<' && access_of_builtin(name) == 0) {
        in->templated = index;
        in->templated_open = 0;
    }
    if (token[1].kind != '(' || !ul_wgsl_name_starts(name, "atomic") ||
        !(access_of_builtin(name) & UL_ACCESS_COMMUTING))
        return;

    /* Translators from other languages name every result, and most are never read. */
    const bool ends_statement = in->tokens[token[1].link + 1].kind == ';';
    if (ends_statement && in->declared && in->is_let && token[-1].kind == '=')
        in->meaning.kind = UL_SYMBOL_RESULT;
    else if (!ends_statement || !(starts_statement || is_discarded(token)))
        add_use(in, UL_USE_RESULT, 0, 0);
}

static void bind(reader *in, uint32_t name, ul_symbol meaning, uint32_t until)
{
    in->scope[in->depth++] = (shadowed){name, until, in->module->symbols[name]};
    in->module->symbols[name] = meaning;
}

static void unbind_before(reader *in, uint32_t index)
{
    while (in->depth > 0 && in->scope[in->depth - 1].until < index) {
        const shadowed *outer = &in->scope[--in->depth];
        in->module->symbols[outer->name] = outer->symbol;
    }
}

/* Returns the token of the declared name, or 0 if there is none. */
static uint32_t begin_declaration(reader *in, uint32_t keyword)
{
    const ul_token *token = &in->tokens[keyword];
    uint32_t name = keyword + 1;
    if (token[1].kind == '<') /* var<function>, perhaps with a trailing comma. */
        name += token[3].kind == ',' ? 4 : 3;
    if (in->declared || name >= in->module->tokens.end || in->tokens[name].kind != UL_TOKEN_NAME)
        return 0;
    in->declared = name;
    in->is_let = token->value == UL_WORD_let;
    in->meaning = (ul_symbol){UL_SYMBOL_OTHER, 0};
    return name;
}

static bool end_declaration(reader *in)
{
    const ul_token *tokens = in->tokens;
    uint32_t block = tokens[in->declared].link;
    if (tokens[block].kind == '(') { /* That of a `for` loop lasts through the loop's body. */
        block = tokens[block].link + 1;
        if (tokens[block].kind == '@' && tokens[block + 2].kind == '(')
            block = tokens[block + 2].link + 1;
    }
    bind(in, tokens[in->declared].value, in->meaning, tokens[block].link);
    in->declared = 0;
    return tokens[block].kind == '{';
}

static void read_name(reader *in, uint32_t index, uint32_t body)
{
    const ul_symbol symbol = in->module->symbols[in->tokens[index].value];
    if (symbol.kind >= UL_SYMBOL_VARIABLE)
        read_place(in, index, symbol);
    else if (symbol.kind == UL_SYMBOL_FUNCTION)
        add_use(in, UL_USE_CALL, symbol.index, 0);
    else if (symbol.kind == UL_SYMBOL_RESULT)
        add_use(in, UL_USE_RESULT, 0, 0);
    else if (symbol.kind == UL_SYMBOL_BUILTIN)
        read_builtin(in, index, body);
}

static bool read_body(reader *in, ul_wgsl_function *function)
{
    ul_wgsl_module *module = in->module;
    const uint32_t end = in->tokens[function->body].link;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const ul_wgsl_parameter *parameter = &module->parameters[function->first_parameter + i];
        bind(in, parameter->name, parameter->symbol, end);
    }
    function->first_use = module->use_count;
    for (uint32_t i = function->body + 1; i < end; i++) {
        const ul_token *token = &in->tokens[i];
        unbind_before(in, i);
        if (token->kind == ';' && in->declared) {
            if (!end_declaration(in))
                return false;
        } else if (token->kind == '(' && in->templated && !in->templated_open) {
            in->templated_open = token[-1].kind == '>' ? i : UL_WGSL_NONE;
        } else if (ul_token_is(token, UL_WORD_let) || ul_token_is(token, UL_WORD_var) ||
                   ul_token_is(token, UL_WORD_const)) {
            if (!(i = begin_declaration(in, i)))
                return false;
        } else if (token->kind == UL_TOKEN_NAME && token[-1].kind != '.') {
            read_name(in, i, function->body);
        }
    }
    function->end_use = module->use_count;
    unbind_before(in, UL_WGSL_NONE);
    return !in->declared;
}

/* What is done through a parameter is done through every parameter that is passed to it. A place
 * is queued only when it gains a bit, so each is visited a bounded number of times. */
static bool settle_parameters(ul_wgsl_module *module)
{
    uint32_t *stack = calloc(module->place_count + 1, sizeof *stack);
    bool *is_queued = calloc(module->place_count + 1, sizeof *is_queued);
    uint32_t count = 0;
    for (; stack && is_queued && count < module->place_count; count++) {
        stack[count] = count;
        is_queued[count] = true;
    }
    while (count > 0) {
        const ul_wgsl_place *callee = &module->places[stack[--count]];
        is_queued[stack[count]] = false;
        for (uint32_t i = callee->is_parameter ? callee->first_argument : UL_WGSL_NONE;
             i != UL_WGSL_NONE; i = module->uses[i].next_argument) {
            const uint32_t caller = module->uses[i].target;
            if (!(callee->access & ~module->places[caller].access))
                continue;
            module->places[caller].access |= callee->access;
            if (!is_queued[caller])
                stack[count++] = caller;
            is_queued[caller] = true;
        }
    }
    const bool settled = stack && is_queued;
    free(stack);
    free(is_queued);
    return settled;
}

ul_wgsl_status ul_wgsl_read_bodies(ul_wgsl_module *module)
{
    /* A name makes at most one use, or one local. */
    size_t names = module->tokens.name_count;
    for (uint32_t i = UL_TOKEN_PADDING; i < module->tokens.end; i++)
        names += module->tokens.at[i].kind == UL_TOKEN_NAME;
    reader in = {.module = module, .tokens = module->tokens.at};
    in.scope = calloc(names, sizeof *in.scope);
    module->uses = calloc(names, sizeof *module->uses);

    ul_wgsl_status status = in.scope && module->uses ? UL_WGSL_OK : UL_WGSL_OUT_OF_MEMORY;
    for (uint32_t i = 0; status == UL_WGSL_OK && i < module->function_count; i++)
        if (!read_body(&in, &module->functions[i]))
            status = UL_WGSL_NOT_UNDERSTOOD;
    free(in.scope);
    return status == UL_WGSL_OK && !settle_parameters(module) ? UL_WGSL_OUT_OF_MEMORY : status;
}
