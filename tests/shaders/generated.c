/* Random modules that pass pointers through scopes and calls. The generator keeps its own books of
 * what each name stands for, so it knows exactly what `main` writes. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "cases.h"

enum {
    GLOBALS = 6, /* The names v0 to v5, which locals and parameters reuse. */
    PARAMETERS = 2,
    FUNCTIONS = 5,
    LOCAL = GLOBALS + PARAMETERS, /* The root of a local array. */
};

/* For each name, the global or the parameter behind it, and whether it is a pointer. */
typedef struct scope {
    unsigned root[GLOBALS];
    bool is_pointer[GLOBALS];
} scope;

typedef struct generator {
    uint64_t seed;
    char *at, *end;
    unsigned function;
    unsigned written[FUNCTIONS]; /* A bit for each root. */
} generator;

__attribute__((format(printf, 2, 3))) static void emit(generator *out, const char *format, ...)
{
    static const char *const gaps[] = {
        "", "", " ", "\n", "/* v0[0] = /* } */ 1u; */", "// v1[0]++;\n"};
    va_list arguments;
    va_start(arguments, format);
    out->at += vsnprintf(out->at, (size_t)(out->end - out->at), format, arguments);
    va_end(arguments);
    if (out->end - out->at < 64)
        abort();
    out->at += sprintf(out->at, "%s", gaps[roll(&out->seed, sizeof gaps / sizeof *gaps)]);
}

/* These two name a random array, and return its root. */
static unsigned emit_reference(generator *out, const scope *names)
{
    const unsigned name = roll(&out->seed, GLOBALS);
    const bool wraps = roll(&out->seed, 2);
    emit(out, !wraps ? "v%u" : names->is_pointer[name] ? "(*v%u)" : "(*&(v%u))", name);
    return names->root[name];
}

static unsigned emit_pointer(generator *out, const scope *names)
{
    const unsigned name = roll(&out->seed, GLOBALS);
    const bool wraps = roll(&out->seed, 2);
    if (names->is_pointer[name])
        emit(out, wraps ? "&(*v%u)" : "v%u", name);
    else
        emit(out, wraps ? "(&v%u)" : "&v%u", name);
    return names->root[name];
}

static void emit_call(generator *out, const scope *names)
{
    const unsigned callee = roll(&out->seed, out->function);
    unsigned *written = &out->written[out->function];
    *written |= out->written[callee] & ((1U << GLOBALS) - 1);
    emit(out, "f%u(", callee);
    for (unsigned i = 0; i < PARAMETERS; i++) {
        *written |= (out->written[callee] >> (GLOBALS + i) & 1) << emit_pointer(out, names);
        emit(out, ",");
    }
    emit(out, ");");
}

static void emit_block(generator *out, scope names, unsigned depth)
{
    static const char *const stores[] = {"[0] = 1u;", "[1]++;", "[2]>>=1u;", "[3] -= 2u;"};
    emit(out, "{");
    for (unsigned left = roll(&out->seed, 6); left > 0; left--) {
        const unsigned name = roll(&out->seed, GLOBALS);
        const unsigned choice = roll(&out->seed, depth < 3 ? 9 : 6);
        if (choice == 0) {
            out->written[out->function] |= 1U << emit_reference(out, &names);
            emit(out, "%s", stores[roll(&out->seed, 4)]);
        } else if (choice == 1) {
            emit(out, "_ = max(1u &");
            emit_reference(out, &names);
            emit(out, "[0], arrayLength(");
            emit_pointer(out, &names);
            emit(out, "));");
        } else if (choice == 2) {
            emit(out, "var v%u: array<u32, 4>;", name);
            names.root[name] = LOCAL;
            names.is_pointer[name] = false;
        } else if (choice == 3 || choice == 6) {
            scope inner = names;
            emit(out, choice == 3 ? "let v%u =" : "for (let v%u =", name);
            inner.root[name] = emit_pointer(out, &names);
            inner.is_pointer[name] = true;
            emit(out, choice == 3 ? ";" : ";;)");
            if (choice == 3)
                names = inner;
            else
                emit_block(out, inner, depth + 1);
        } else if (choice > 6) {
            emit(out, "if 1 < 2");
            emit_block(out, names, depth + 1);
        } else if (out->function > 0) {
            emit_call(out, &names);
        }
    }
    emit(out, "}");
}

unsigned generate_module(uint64_t seed, char *text, size_t size)
{
    generator out = {.seed = seed, .at = text, .end = text + size};
    scope globals = {0};
    for (unsigned i = 0; i < GLOBALS; i++) {
        emit(&out, "@group(0) @binding(%u) var<storage, read_write> v%u: array<u32>;", i, i);
        globals.root[i] = i;
    }
    emit(&out, "alias P = ptr<storage, array<u32>, read_write>;");
    for (; out.function < FUNCTIONS - 1; out.function++) {
        scope names = globals;
        const unsigned first = roll(&out.seed, GLOBALS - 1);
        emit(&out, "fn f%u(v%u: P, v%u: P)", out.function, first, first + 1);
        for (unsigned i = 0; i < PARAMETERS; i++) {
            names.root[first + i] = GLOBALS + i;
            names.is_pointer[first + i] = true;
        }
        emit_block(&out, names, 0);
    }
    emit(&out, "@compute @workgroup_size(1) fn main()");
    emit_block(&out, globals, 0);
    return out.written[FUNCTIONS - 1] & ((1U << GLOBALS) - 1);
}
