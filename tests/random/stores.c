#include <stdlib.h>

#include "layer/shaders/analysis.h"

#include "extras.h"
#include "steps.h"

enum {
    BINDINGS = 4,
    WORDS = 4
};

/* `$` is the variable. Each of the first changes it, and none of the second does. */
static const char *const stores[] = {
    "$.words[1] = 5u;",
    "$.words[sum % 2u] += 1u;",
    "$.words[2]++;",
    "{ let p = &$.words; let q = &(*p)[0]; *q = 9u; }",
    "{ let p = &$; p.words[1] ^= 3u; }",
    "(*&($)).words[0] = 8u;",
    "for (var i = 0u; i < 1u; $.words[2]--) { i++; }",
    "atomicAdd(&$.count, 1u);",
    "{ let a = &$.count; atomicStore(a, sum + 1u); }",
    "store_$();",
    "/* /* nested */ */ if sum < 100000u { $.words[0] /**/ = 1u; }",
};
static const char *const loads[] = {
    "sum += $.words[1];",
    "sum += atomicLoad(&$.count);",
    "sum += u32($.words[0] == 1u) + u32($.words[1] >= 2u);",
    "sum += $.words[0]; /* $.words[0] = 1u; */",
    "{ var words = $.words; words[0] = 1u; sum += words[1]; }",
    "sum += $.words[2]; { var $ = array(1u, 2u); $[sum % 2u] = 3u; sum += $[0]; }",
};

static void put(FILE *out, const char *pattern, unsigned index)
{
    for (; *pattern; pattern++)
        *pattern == '$' ? fprintf(out, "v%u", index) : fputc(*pattern, out);
    fputc('\n', out);
}

static char *write_shader(dice *d, bool stored[BINDINGS])
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        abort();
    fputs("struct Data { words: array<u32, 3>, count: atomic<u32> }\n", out);
    for (unsigned i = 0; i < BINDINGS; i++) {
        fprintf(out, "@group(0) @binding(%u) ", i);
        put(out, "var<storage, read_write> $: Data; fn store_$() { $.words[2] = 7u; }", i);
    }
    fputs("@compute @workgroup_size(1) fn main() { var sum = 0u;\n", out);
    for (unsigned i = 0; i < BINDINGS; i++) {
        stored[i] = chance(d, 50);
        put(out, stored[i] ? ONE_OF(d, stores) : ONE_OF(d, loads), i);
    }
    fputs("}\n", out);
    fclose(out);
    return text;
}

void check_stores(program *p, dice *d)
{
    bool stored[BINDINGS];
    char *wgsl = write_shader(d, stored);
    ul_analysis *analysis = ul_analyse_wgsl(wgsl, strlen(wgsl));
    const ul_effects *effects = ul_analysis_entry(analysis, UL_STAGE_COMPUTE, "main", 4);

    WGPUBuffer buffers[BINDINGS];
    for (unsigned i = 0; i < BINDINGS; i++)
        buffers[i] = test_buffer(&p->gpu, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc,
                                 WORDS * 4, NULL);
    WGPUComputePipeline kernel = test_compute_pipeline(&p->gpu, wgsl);
    WGPUBindGroup bound = test_bind_buffers(&p->gpu, kernel, BINDINGS, buffers);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(p->gpu.device, NULL);
    test_dispatch(encoder, kernel, bound, 1);
    test_submit(&p->gpu, encoder);
    wgpuBindGroupRelease(bound);
    wgpuComputePipelineRelease(kernel);
    wait_for_all(p);

    for (unsigned i = 0; i < BINDINGS; i++) {
        uint32_t words[WORDS] = {0};
        test_read_buffer(&p->gpu, buffers[i], words, sizeof words);
        say(p, "  -> binding %u holds %u %u %u %u", i, words[0], words[1], words[2], words[3]);
        const bool changed = words[0] || words[1] || words[2] || words[3];
        if (changed != stored[i] || changed != ul_effects_writes(effects, 0, i)) {
            printf("binding %u %s, but the analysis or the generator says otherwise:\n%s", i,
                   changed ? "changed" : "did not change", wgsl);
            abort();
        }
        wgpuBufferRelease(buffers[i]);
    }
    ul_analysis_free(analysis);
    free(wgsl);
}
