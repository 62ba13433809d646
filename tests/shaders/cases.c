#include "cases.h"

#include <stdio.h>
#include <stdlib.h>

#define ALL "0123456789"
#define POINTER "ptr<storage, array<u32>, read_write>"
#define COUNTER "ptr<storage, atomic<u32>, read_write>"
#define IMAGE "texture_storage_2d<r32uint, read_write>"

/* clang-format off */
const shader_case shader_cases[] = {
    /* Stores, and what only looks like one. */
    {"", false, "let v = a[0] + b[a[1]] * arrayLength(&a);", NULL},
    {"0", false, "a[b[0]] = b[1];", NULL},
    {"01", false, "a[0]++; b[0]--;", NULL},
    {"012", false, "a[0] += 1u; b[0] >>= 1u; s.plain.x<<=1u;", NULL},
    {"012", false, "a[0]/=2u; b[0]%=2u; s.plain[1]^=1u;", NULL},
    {"012", false, "a[0]*=2u; b[0]&=2u; s.plain[1]|=1u;", NULL},
    {"", false, "if a[0] == 1u || a[1] <= b[0] || a[2] >= b[1] || a[3] != 0u {}", NULL},
    {"", false, "let v = max(1u & a[0], b[0] & a[1]) * a[2]; _ = &a; _ = image;", NULL},
    {"0", false, "(a[0]) = 1u;", NULL},
    {"0", false, "(*(&(a)))[0] = 1u;", NULL},
    {"0", false, "if true {} *&*&a[0] = 1u;", NULL},
    {"01", false, "for (a[0] = 0u; a[0] < 4u; b[0] >>= 1u) {}", NULL},
    {"", false, "var v: Named; v.a = 1u; v . b = a[0];", "struct Named { a: u32, b: u32 };"},

    /* Pointers. */
    {"0", false, "let p = &a[1]; let q = &b[1]; *p = *q;", NULL},
    {"0", false, "let p = &a; let q = (p); let r = &(*q)[2]; (*r)++;", NULL},
    {"0", false, "let p = &a; p[0] = 1u;", NULL},
    {"1", false, "let p: " POINTER "= &b; (*p)[0] = 1u;", NULL},
    {"", false, "let p = &a; let v = p[0]; var w = max(v, (*p)[1]); w = 2u; if (p)[0] > 0u {}", NULL},
    {"1", false, "copy(&a, &b,);",
     "fn copy(source: " POINTER ", to: P) { put(get(source), to); } alias P = Q; alias Q = " POINTER ";"
     "fn get(p: P) -> u32 { return (p)[0]; } fn put(v: u32, p: P) { let e = &p[0]; *e = min(v, 1u); }"},
    {"", false, "_ = twice(a[0]);", "fn twice(v: u32) -> u32 { return max(v, v); }"},
    {"0", true, "put(array<u32, 2>(1u, 2u), &a, 0u);",
     "fn put(v: array<u32, 2>, p: " POINTER ", i: u32) { p[i] = v[0]; }"},
    {"0", true, "let view = functionOfTheFuture<u32>(&a, b[0]);", NULL},
    {"1", false, "let m = subgroupMatrixLoad<subgroup_matrix_left<u32, 8, 8>>(&a, 0, false, 8);"
                 "subgroupMatrixStore(&b, 0, m, false, 8);", NULL},

    /* Calls and scopes. */
    {"0", false, "outer();", "fn outer() { inner(); } fn inner() { a[0] = 1u; } fn idle() { b[0] = 1u; }"},
    {"", false, "var a = array(1u); a[0] = 2u; var<function> b = 1u; b++;", NULL},
    {"0", false, "{ var a = 1u; a++; } a[0] = 1u;", NULL},
    {"0", false, "for (var a = 0u; a < 2u; a++) { a++; } a[0] = 1u;", NULL},
    {"", false, "for (var a = 0u; a < 2u; a++) @diagnostic(off, x) { a++; }", NULL},
    {"0", false, "a[0] = 1u; var a = 1u;", NULL},
    {"1", false, "let a = &b; a[0] = 1u;", NULL},
    {"0", false, "let a = &a; a[0] = 1u;", NULL},
    {"0", false, "let p = &a; { let p = &b; _ = p[0]; } p[0] = 1u;", NULL},
    {"0", false, "loop { let p = &a; continuing { p[0] = 1u; break if true; } }", NULL},
    {"", false, "var v = 1u; bump(&v);", "fn bump(a: ptr<function, u32>) { *a += 1u; }"},
    {"0", false, "first(1u); second();", "fn first(a: u32) {} fn second() { a[0] = 1u; }"},
    {"0", false, "_ = arrayLength(&a);", "fn arrayLength(p: " POINTER ") -> u32 { p[0] = 1u; return 0u; }"},

    /* Comments, blanks and names. */
    {"1", false, "/* a[0] = 1u; /* nested */ a[0] = 2u; // */ b/**/[0]/*=*/= 1u; // a[0] = 1u;", NULL},
    {"0", false, "// /* \n a[0] = 1u; // */", NULL},
    {"01", false, "// one\ra[0] = 1u; // two\xe2\x80\xa8" "b[0] = 1u;", NULL},
    {"0", false, "\xe2\x80\x8e" "a\xc2\x85[0]\xe2\x80\x8f= 1u;", NULL},
    {"7", false, "\xce\x94 = \xce\x94" "a;",
     "@group(0) @binding(7) var<storage, read_write> \xce\x94: u32;"
     "@group(0) @binding(8) var<storage, read_write> \xce\x94" "a: u32;"},

    /* Where a variable is bound. */
    {"9", false, "c = 1u;", "@binding(0x9u,) @group(G) var<storage, read_write> c: u32; const G = H; const H: u32 = 0;"},
    {"8", false, "c = 1u;", "@group(0) @binding((B + 1) + 2i) var<storage, read_write> c: u32; const B = 5;"},
    {"", false, "c = 1u;", "@group(1) @binding(0) var<storage, read_write> c: u32;"},
    {ALL, false, "c = 1u;", "@group(0) @binding(2 * 4) var<storage, read_write> c: u32;"},
    {ALL, false, "c = 1u;", "@group(0) @binding(B) var<storage, read_write> c: u32; const B = 3 + 4;"},
    {"0", false, "a[0] = c;", "@group(0) @binding(2 * 4) var<storage, read_write> c: u32;"},

    /* Textures. */
    {"", false, "_ = textureLoad(image, textureDimensions(image));", NULL},
    {"4", false, "textureStore(image, vec2(a[0]), textureLoad(image, vec2(0)));", NULL},
    {"4", false, "let t = image; paint(t);", "fn paint(t: T) { textureStore(t, vec2(0), vec4(0u)); } alias T = " IMAGE ";"},
    {"", false, "peek(image);", "fn peek(t: " IMAGE ") { _ = textureLoad(t, vec2(0)); }"},
    {"7", false, "textureStore(many[a[0]], vec2(0), vec4(0u));", "@group(0) @binding(7) var many: binding_array<" IMAGE ", 2>;"},
    {"4", false, "textureAtomicMax(image, vec2(0), 1u);", NULL},
    {"4", true, "textureAtomicMax(image, vec2(0), 1u); textureAtomicAdd(image, vec2(0), 1u);", NULL},
    {"4", true, "textureAtomicMax(image, vec2(0), 1u); textureStore(image, vec2(0), vec4(0u));", NULL},
    {"04", true, "textureAtomicAdd(image, vec2(0), 1u); a[0] = textureLoad(image, vec2(0)).x;", NULL},

    /* Atomics that repeat exactly. */
    {"0", false, "a[0] = atomicLoad(&n[0]);", NULL},
    {"3", false, "atomicAdd(&n[a[0]], 1u); if true { atomicSub(&n[0], b[0]); } _ = atomicAdd(&n[0], 1u);", NULL},
    {"23", false, "atomicMin(&n[0], 1u); atomicOr(&s.count, 1u); s.plain.x = 1u;", NULL},
    {"3", false, "let unread = atomicAdd(&n[0], 1u);", NULL},
    {"3", false, "atomicStore(&n[0], 0u);", NULL},
    {"23", false, "atomicStore(&n[0], 1u); atomicStore(&n[a[0]], 1); atomicStore(&s.count, 0u);", NULL},
    {"3", false, "count(&n[0]);", "fn count(p: " COUNTER ") { atomicXor(p, 1u); } fn idle() { a[atomicAdd(&n[0], 1u)] = 1u; }"},

    /* Atomics whose order shows. */
    {"03", true, "a[atomicAdd(&n[0], 1u)] = 1u;", NULL},
    {"03", true, "let slot = atomicAdd(&n[0], 1u); a[slot] = 1u;", NULL},
    {"03", true, "var slot = atomicAdd(&n[0], 1u); a[slot] = 1u;", NULL},
    {"03", true, "a[0] = atomicMax(&n[0], 1u);", NULL},
    {"03", true, "let slot = 1u + atomicAdd(&n[0], 1u); a[slot] = 1u;", NULL},
    {"03", true, "a[next()] = 1u;", "fn next() -> u32 { return atomicAdd(&n[0], 1u); }"},
    {"03", true, "for (; atomicAdd(&n[0], 1u) < 9u;) { a[0]++; }", NULL},
    {"3", true, "atomicExchange(&n[0], a[0]);", NULL},
    {"3", true, "atomicCompareExchangeWeak(&n[0], 0u, a[0]);", NULL},
    {"3", true, "atomicStore(&n[0], a[0]);", NULL},
    {"3", true, "atomicStore(&n[0], 0u); atomicStore(&n[0], 1u);", NULL},
    {"3", true, "atomicStore(&n[0], 2u); atomicStore(&n[0], 1u);", NULL},
    {"3", true, "atomicStore(&n[0], 0u + a[0]);", NULL},
    {"3", true, "atomicStore(&n[0], 0u); workgroupBarrier(); atomicAdd(&n[0], 1u);", NULL},
    {"3", true, "atomicAdd(&n[0], 1u); most(&n[0]);", "fn most(p: " COUNTER ") { atomicMax(p, 1u); }"},
    {"03", true, "let p = &n[0]; atomicAdd(p, 1u); storageBarrier(); a[0] = atomicLoad(&n[0]);", NULL},
    {"7", true, "atomicAdd(&sum, 1.5);", "@group(0) @binding(7) var<storage, read_write> sum: atomic<F>; alias F = f32;"},

    /* Workgroup atomics. */
    {"3", false, "atomicStore(&w, 0u); workgroupBarrier(); for (var i = 0; i < 4; i++) { tally(); }"
                 "workgroupBarrier(); atomicAdd(&n[0], atomicLoad(&w));", "fn tally() { atomicAdd(&w, 1u); }"},
    {"0", true, "atomicAdd(&w, 1u); a[0] = atomicLoad(&w);", NULL},
    {"0", true, "atomicAdd(&w, 1u); storageBarrier(); a[0] = atomicLoad(&w);", NULL},
    {"0", true, "atomicAdd(&w, 1u); if b[0] > 0u { workgroupBarrier(); } a[0] = atomicLoad(&w);", NULL},
    {"0", true, "loop { atomicAdd(&w, 1u); workgroupBarrier(); a[0] = atomicLoad(&w); }", NULL},
    {"0", true, "tally(); workgroupBarrier(); tally(); a[0] = atomicLoad(&w);", "fn tally() { atomicAdd(&w, 1u); }"},
    {"0", true, "for (var i = 0; i < 2; i++) { step(); }",
     "fn step() { atomicAdd(&w, 1u); workgroupBarrier(); a[0] = atomicLoad(&w); }"},
    {"0", true, "a[atomicAdd(&w, 1u)] = 1u;", NULL},

    /* What is not understood. */
    {ALL, true, "(", NULL},
    {ALL, true, "", "/* never closed"},
    {ALL, true, "", "fn a() {}"},
    {ALL, true, "", "import something;"},
    {ALL, true, "", "alias A = B; alias B = A; fn f(p: A) {}"},
};
/* clang-format on */

const size_t shader_case_count = sizeof shader_cases / sizeof *shader_cases;

char *shader_case_text(const shader_case *which)
{
    char *text = NULL;
    if (asprintf(&text,
                 "enable f16; diagnostic(off, derivative_uniformity);\n"
                 "@compute @workgroup_size(64)\n"
                 "fn main(@builtin(global_invocation_id) id: vec3u) {\n%s\n}\n"
                 "struct Mixed { count: atomic<u32>, plain: vec2u }\n"
                 "@group(0) @binding(0) var<storage, read_write> a: array<u32>;\n"
                 "@group(0) @binding(1) var<storage, read_write> b: array<u32>;\n"
                 "@group(0) @binding(2) var<storage, read_write> s: Mixed;\n"
                 "@group(0) @binding(3) var<storage, read_write> n: array<atomic<u32>>;\n"
                 "@group(0) @binding(4) var image: " IMAGE ";\n"
                 "var<workgroup> w: atomic<u32>;\n%s",
                 which->body, which->declarations ? which->declarations : "") < 0)
        abort();
    return text;
}
