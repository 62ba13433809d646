// From a fragment to its colour. shade_surface comes from plain.wgsl or layers.wgsl.

const UNLIT = 1u;
const SHADOW_ONLY = 2u;

// Of the front. With none in the mesh, the face's own.
fn surface_normal(in: Fragment, side: f32) -> vec3f {
    let flat = unit(cross(unit(dpdy(in.position)), unit(dpdx(in.position)))) * side;
    return select(unit(in.normal), flat, all(in.normal == vec3f()));
}

fn bend_normal(in: Fragment, normal: vec3f, map: Map, value: vec4f, scale: f32) -> vec3f {
    let uv = uv_of(map, in.uvs);
    let uv_x = dpdx(uv);
    let uv_y = dpdy(uv);
    let step_x = dpdx(in.position);
    let step_y = dpdy(in.position);
    let bump = value.xyz * 2 - 1;

    var along = in.tangent.xyz;
    var handedness = in.tangent.w;
    if handedness == 0 {
        // The map's green points up the image, against v.
        let winding = sign(uv_x.x * uv_y.y - uv_y.x * uv_x.y);
        along = unit(step_x * uv_y.y - step_y * uv_x.y) * winding;
        handedness = dot(cross(normal, along), unit(step_x * uv_y.x - step_y * uv_x.x) * winding);
    }
    let tangent = unit(along - normal * dot(normal, along));
    let bitangent = cross(normal, tangent) * sign(handedness);
    return unit((tangent * bump.x + bitangent * bump.y) * scale + normal * bump.z);
}

fn light(in: Fragment, color: vec3f, front: vec3f, side: f32, shares: vec4f) -> vec4f {
    var normal = front;
    if material.maps[NORMAL_MAP].present != 0 {
        normal = bend_normal(in, front, material.maps[NORMAL_MAP], normal_texel(in.uvs),
                             material.normal_scale);
    }
    let finish = metallic_roughness_texel(in.uvs);
    let surface = Surface(in.position, normal * side, unit(frame.eye - in.position), color,
                          saturate(material.metallic * finish.b),
                          saturate(material.roughness * finish.g), vec3f(DIELECTRIC_REFLECTANCE), 1,
                          1);
    let openness = mix(1, occlusion_texel(in.uvs).r, material.occlusion_strength);
    let shaded = shade_surface(in, surface, front, side, shares, openness);

    // Points and lines without normals have no side to be lit from.
    let formless = !has(HAS_FACES) && all(in.normal == vec3f());
    let glow = material.emissive * emissive_texel(in.uvs).rgb * shaded.glow_share;
    return vec4f(tone_map(select(shaded.radiance, color, formless) + glow), 0) + shaded.through;
}

@fragment
fn shade_mesh(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let base = base_color(in);
    var alpha = base.a;
    var color = vec4f(base.rgb, 1);
    if SHADING != UNLIT {
        let side = select(-1.0, 1.0, front);
        let normal = surface_normal(in, side);
        var shares = vec4f(1);
        if has(RECEIVES_SHADOWS) {
            shares = lit_shares(in.position, normal * side);
        }
        if SHADING == SHADOW_ONLY {
            alpha *= 1 - product(shares);
        } else {
            color = light(in, base.rgb, normal, side, shares);
        }
    }

    if ALPHA_MODE == MASK && alpha < material.alpha_cutoff {
        discard;
    }
    color = saturate(color);
    if TRANSMISSION {
        // Where the scene is empty, the surface blends it in sRGB: keep the reflections as bright.
        let cover = max(color.a, pow(max(largest(color.rgb), 1e-6), 1 / 2.2));
        color = vec4f(color.rgb / pow(cover, 1.2), cover);
    }
    return color * select(1, saturate(alpha), ALPHA_MODE == BLEND);
}
