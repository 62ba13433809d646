/* Every shader digests all that its source binding holds, and scatters the digest over a part of
 * its output. Only one invocation of a dispatch works, so that the result is deterministic. */
#include <stdlib.h>

#include "steps.h"

#define SOURCE "@group(0) @binding(0) var"
#define SINK "@group(1) @binding(0) var"
#define EACH(name, count) "for (var " name " = 0u; " name " < " count "; " name "++) "
#define EACH_TEXEL(size)                                                                           \
    "let n = " size "; " EACH("i", "n.x * n.y") "{ let at = vec2u(i % n.x, i / n.x); "

#define DIGEST_MIPS(depth, load)                                                                   \
    EACH("m", "textureNumLevels(source)")                                                          \
    "{" EACH_TEXEL("textureDimensions(source, m)") EACH("z", depth) "{ h = fold(h, " load "); }}}"
#define DIGEST_LAYERS(bits)                                                                        \
    DIGEST_MIPS("textureNumLayers(source)", bits "(textureLoad(source, at, z, m))")
#define DIGEST_SAMPLES(bits)                                                                       \
    EACH_TEXEL("textureDimensions(source)")                                                        \
    EACH("s", "4u") "{ h = fold(h, " bits "(textureLoad(source, at, i32(s)))); }}"
#define SCATTER_WORDS(mask)                                                                        \
    EACH("i", "min(arrayLength(&sink), 512u)")                                                     \
    "{ h = stir(h, i); if (h % 4u != 0u) { sink[i] = stir(h, sink[i]) & " mask "; }}"
#define SCATTER_TEXELS(depth, store)                                                               \
    EACH_TEXEL("textureDimensions(sink)")                                                          \
    EACH("z", depth) "{ h = stir(h, i); if (h % 4u != 0u) { textureStore(sink, " store "); }}}"

static const struct {
    const char *name, *declaration, *code;
} bindings[] = {
    [READS_UNIFORM] = {"uniform", SOURCE "<uniform> source: vec4u;", "h = fold(h, source);"},
    [READS_BUFFER] = {"buffer", SOURCE "<storage> source: array<u32>;",
                      EACH("i", "min(arrayLength(&source), 512u)") "{ h = stir(h, source[i]); }"},
    [READS_FLOAT] = {"float layers", SOURCE " source: texture_2d_array<f32>;",
                     DIGEST_LAYERS("float_bits")},
    [READS_DEPTH] = {"depth layers", SOURCE " source: texture_depth_2d_array;",
                     DIGEST_LAYERS("depth_bits")},
    [READS_UINT] = {"integer layers", SOURCE " source: texture_2d_array<u32>;", DIGEST_LAYERS("")},
    [READS_LINE] = {"line", SOURCE " source: texture_1d<f32>;",
                    EACH("i", "textureDimensions(source)") "{ h = fold(h, float_bits("
                                                           "textureLoad(source, i, 0))); }"},
    [READS_VOLUME] = {"volume", SOURCE " source: texture_3d<f32>;",
                      DIGEST_MIPS("n.z", "float_bits(textureLoad(source, vec3u(at, z), m))")},
    [READS_CUBE] = {"cube",
                    SOURCE " source: texture_cube<f32>; @group(0) @binding(1) var how: sampler;",
                    EACH("i", "32u") "{ let to = colour(stir(1u, i)) - 0.5; h = fold(h, float_bits("
                                     "textureSampleLevel(source, how, to.xyz, to.w * 4))); }"},
    [READS_IMAGE] = {"image", SOURCE " source: texture_storage_2d<r32uint, read>;",
                     EACH_TEXEL(
                         "textureDimensions(source)") "h = fold(h, textureLoad(source, at)); }"},
    [READS_FLOAT_SAMPLES] = {"float samples", SOURCE " source: texture_multisampled_2d<f32>;",
                             DIGEST_SAMPLES("float_bits")},
    [READS_UINT_SAMPLES] = {"integer samples", SOURCE " source: texture_multisampled_2d<u32>;",
                            DIGEST_SAMPLES("")},
    [READS_DEPTH_SAMPLES] = {"depth samples", SOURCE " source: texture_depth_multisampled_2d;",
                             DIGEST_SAMPLES("depth_bits")},
    [WRITES_BUFFER] = {"buffer", SINK "<storage, read_write> sink: array<u32>;",
                       "sink[0] ^= h;" SCATTER_WORDS("0xffffffffu")},
    [WRITES_ARGUMENTS] = {"arguments", SINK "<storage, read_write> sink: array<u32>;",
                          SCATTER_WORDS("7u")},
    [WRITES_IMAGE] = {"image", SINK " sink: texture_storage_2d_array<rgba8unorm, write>;",
                      SCATTER_TEXELS("textureNumLayers(sink)", "at, z, colour(h)")},
    [UPDATES_IMAGE] = {"image in place", SINK " sink: texture_storage_2d<r32uint, read_write>;",
                       SCATTER_TEXELS("1u", "at, vec4u(fold(h, textureLoad(sink, at)))")},
    [WRITES_VOLUME] = {"volume", SINK " sink: texture_storage_3d<rgba8unorm, write>;",
                       SCATTER_TEXELS("n.z", "vec3u(at, z), colour(h)")},
    [COUNTS_FRAGMENTS] = {"counter", SINK "<storage, read_write> sink: atomic<u32>;",
                          "atomicAdd(&sink, h);"},
    [WRITES_NOTHING] = {"nothing", "", ""},
};

static const char prelude[] =
    "fn stir(h: u32, v: u32) -> u32 { let x = (h ^ v) * 0x9e3779b1u + 1u; return x ^ (x >> 15); }\n"
    "fn fold(h: u32, v: vec4u) -> u32 { return stir(stir(stir(stir(h, v.x), v.y), v.z), v.w); }\n"
    "fn float_bits(v: vec4f) -> vec4u { return bitcast<vec4u>(v); }\n"
    "fn depth_bits(v: f32) -> vec4u { return vec4u(bitcast<u32>(v)); }\n"
    "fn colour(h: u32) -> vec4f { return unpack4x8unorm(h); }\n";

const char *binding_name(binding b)
{
    return bindings[b].name;
}

static void write_render_stages(FILE *out, const pipeline_shape *shape)
{
    fprintf(out,
            "struct Corner { @builtin(position) at: vec4f,"
            " @location(0) @interpolate(flat) tint: u32 }\n"
            "@vertex fn place(@builtin(vertex_index) v: u32, @builtin(instance_index) n: u32%s)"
            " -> Corner {\n"
            "  let h = stir(stir(stir(7u, v), n), %s); let c = colour(h);\n"
            "  return Corner(vec4f(c.xy * 5 - 2.5, c.z, 1), h); }\n",
            shape->vertices ? ", @location(0) word: u32" : "", shape->vertices ? "word" : "0u");

    const format *const *colours = shape->target->colours;
    const unsigned count = colours[0] ? 1 + (colours[1] != NULL) : 0;
    if (count > 0) {
        fputs("struct Out {", out);
        for (unsigned i = 0; i < count; i++)
            fprintf(out, "@location(%u) c%u: %s,", i, i,
                    colours[i]->traits & UINT ? "vec4u" : "vec4f");
        fputs("}\n", out);
    }
    fprintf(out,
            "@fragment fn paint(corner: Corner) %s {\n"
            "  let h = stir(digest(), corner.tint + u32(corner.at.x) + 99u * u32(corner.at.y));\n"
            "  %s\n",
            count ? "-> Out" : "", bindings[shape->sink].code);
    if (count > 0) {
        fputs("  return Out(", out);
        for (unsigned i = 0; i < count; i++)
            fputs(colours[i]->traits & UINT ? "vec4u(h & 0xffffu)," : "colour(h),", out);
        fputs(");", out);
    }
    fputs("}\n", out);
}

char *shader_text(const pipeline_shape *shape)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        abort();
    fprintf(out, "%s%s\n%s\nfn digest() -> u32 { var h = 1u; %s return h; }\n", prelude,
            bindings[shape->source].declaration, bindings[shape->sink].declaration,
            bindings[shape->source].code);
    if (shape->target)
        write_render_stages(out, shape);
    else
        fprintf(out,
                "@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u,"
                " @builtin(num_workgroups) count: vec3u) {\n"
                "  if (any(id != vec3u())) { return; }\n"
                "  var h = fold(digest(), vec4u(count, 0u)); %s }\n",
                bindings[shape->sink].code);
    fclose(out);
    return text;
}
