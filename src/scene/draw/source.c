/* Compiling is most of a recovery, and a stage may bind only 16 textures. So a module is put
 * together from the files that it needs, with the bindings and constants written here. */
#include "scene/draw/source.h"

#include <stdio.h>
#include <stdlib.h>

#include "backdrop.wgsl.h"
#include "frame.wgsl.h"
#include "layers.wgsl.h"
#include "lighting.wgsl.h"
#include "material.wgsl.h"
#include "mesh.wgsl.h"
#include "plain.wgsl.h"
#include "shadows.wgsl.h"
#include "sheen.wgsl.h"
#include "surface.wgsl.h"

static void write_shadows(FILE *out, ul_shadow_kinds shadows)
{
    if (shadows.count)
        fputs(shadows_wgsl, out);
    for (unsigned i = 0; i < shadows.count; i++)
        fprintf(out, "@group(0) @binding(%u) var shadow_%u: %s;\n", UL_FIRST_SHADOW_BINDING + i, i,
                shadows.exponential >> i & 1 ? "texture_2d<f32>" : "texture_depth_2d_array");
    fputs("fn lit_shares(position: vec3f, normal: vec3f) -> vec4f {\n"
          "    var shares = vec4f(1);\n",
          out);
    for (unsigned i = 0; i < shadows.count; i++)
        fprintf(out, "    shares[%u] = %s_share(%u, shadow_%u, position, normal);\n", i,
                shadows.exponential >> i & 1 ? "exponential" : "compared", i, i);
    fputs("    return shares;\n}\n", out);
}

static void write_maps(FILE *out, const ul_material_form *form)
{
    static const char *const names[UL_ALL_MAPS] = {
        [UNLOST_BASE_COLOR_MAP] = "base_color",
        [UNLOST_METALLIC_ROUGHNESS_MAP] = "metallic_roughness",
        [UNLOST_NORMAL_MAP] = "normal",
        [UNLOST_OCCLUSION_MAP] = "occlusion",
        [UNLOST_EMISSIVE_MAP] = "emissive",
        [UL_SPECULAR_MAP] = "specular",
        [UL_SPECULAR_COLOR_MAP] = "specular_color",
        [UL_SHEEN_COLOR_MAP] = "sheen_color",
        [UL_SHEEN_ROUGHNESS_MAP] = "sheen_roughness",
        [UL_CLEARCOAT_MAP] = "clearcoat",
        [UL_CLEARCOAT_ROUGHNESS_MAP] = "clearcoat_roughness",
        [UL_CLEARCOAT_NORMAL_MAP] = "clearcoat_normal",
        [UL_TRANSMISSION_MAP] = "transmission",
        [UL_THICKNESS_MAP] = "thickness"};

    for (int unit = 0; unit < ul_unit_count(form->wide); unit++)
        fprintf(out,
                "@group(1) @binding(%d) var texture_%d: texture_2d<f32>;\n"
                "@group(1) @binding(%d) var sampler_%d: sampler;\n",
                1 + 2 * unit, unit, 2 + 2 * unit, unit);
    for (int slot = 0; slot < UL_ALL_MAPS; slot++) {
        const int unit = ul_unit_of(form, slot);
        fprintf(out, "fn %s_texel(uvs: vec4f) -> vec4f { return ", names[slot]);
        if (unit < 0)
            fputs("vec4f(1); }\n", out);
        else
            fprintf(out, "texel(material.maps[%d], texture_%d, sampler_%d, uvs); }\n", slot, unit,
                    unit);
    }
}

static void write_constants(FILE *out, const ul_variant *variant)
{
    const unsigned layers = variant->material.layers;
    fprintf(out,
            "const SHADING = %uu;\nconst ALPHA_MODE = %uu;\n"
            "const SHEEN = bool(%u);\nconst CLEARCOAT = bool(%u);\nconst TRANSMISSION = bool(%u);\n"
            "const NORMAL_MAP = %d;\nconst CLEARCOAT_NORMAL_MAP = %d;\n",
            variant->shading, variant->alpha_mode, layers & UL_SHEEN, layers & UL_CLEARCOAT,
            layers & UL_TRANSMISSION, UNLOST_NORMAL_MAP, UL_CLEARCOAT_NORMAL_MAP);
}

static void write_mesh(FILE *out, const ul_variant *variant)
{
    const ul_material_form *form = &variant->material;
    write_constants(out, variant);
    fputs(mesh_wgsl, out);
    fputs(material_wgsl, out);
    write_maps(out, form);
    if (variant->program == UL_PROGRAM_CASTER)
        return;
    write_shadows(out, variant->shading == UNLOST_SHADING_UNLIT ? (ul_shadow_kinds){0}
                                                                : variant->shadows);
    fputs(lighting_wgsl, out);
    fputs(surface_wgsl, out);
    fputs(form->layers ? layers_wgsl : plain_wgsl, out);
    if (form->layers)
        fputs(sheen_wgsl, out);
}

char *ul_source_for(const ul_variant *variant)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    fputs(frame_wgsl, out);
    if (variant->program == UL_PROGRAM_MESH || variant->program == UL_PROGRAM_CASTER) {
        write_mesh(out, variant);
    } else {
        write_shadows(out,
                      variant->program == UL_PROGRAM_SKY ? (ul_shadow_kinds){0} : variant->shadows);
        fputs(backdrop_wgsl, out);
    }
    const bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}
