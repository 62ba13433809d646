// The BRDF of the glTF specification's Appendix B, under punctual lights and an environment.

const DIELECTRIC_REFLECTANCE = 0.04;
const LEAST_ROUGHNESS = 0.04; // Below it, the highlight of a punctual light has no area.

struct Surface {
    position: vec3f,
    normal: vec3f,
    view: vec3f,
    color: vec3f,
    metallic: f32,
    roughness: f32,
}

// The BRDF times the cosine.
fn reflected(surface: Surface, light: vec3f) -> vec3f {
    let between = light + surface.view;
    let halfway = between * inverseSqrt(max(dot(between, between), 1e-12));
    let nl = saturate(dot(surface.normal, light));
    let nv = clamp(dot(surface.normal, surface.view), 1e-4, 1);
    let nh = saturate(dot(surface.normal, halfway));
    let alpha2 = pow(max(surface.roughness, LEAST_ROUGHNESS), 4);

    let peak = mix(1, alpha2, nh * nh);
    let distribution = alpha2 / (PI * peak * peak);
    let masking = nv * sqrt(mix(nl * nl, 1, alpha2)) + nl * sqrt(mix(nv * nv, 1, alpha2));
    let specular = distribution / (2 * masking);
    let grazing = pow(max(1 - abs(dot(surface.view, halfway)), 1e-6), 5);

    let dielectric =
        mix(surface.color / PI, vec3f(specular), mix(DIELECTRIC_REFLECTANCE, 1, grazing));
    let metal = specular * mix(surface.color, vec3f(1), grazing);
    return mix(dielectric, metal, surface.metallic) * nl;
}

fn punctual_light(surface: Surface, shares: vec4f) -> vec3f {
    var sum = vec3f();
    for (var i = 0u; i < frame.light_count; i++) {
        let row = frame.first_light_row + 4 * i;
        let place = table[row];
        let axis = table[row + 1];
        let color = table[row + 2];
        let cone = table[row + 3];

        var light = -axis.xyz;
        var share = select(1, shares[max(u32(color.w), 1) - 1], color.w > 0);
        if axis.w == 0 {
            let offset = place.xyz - surface.position;
            let distance2 = max(dot(offset, offset), 1e-12);
            light = offset * inverseSqrt(distance2);
            let reach = select(0, distance2 / (place.w * place.w), place.w > 0);
            let spot = saturate(dot(axis.xyz, -light) * cone.x + cone.y);
            share = saturate(1 - reach * reach) * spot * spot / distance2;
        }
        sum += color.rgb * share * reflected(surface, light);
    }
    return sum;
}

fn diffuse_radiance(normal: vec3f) -> vec3f {
    let n = cube_direction(frame.environment, normal);
    let terms = &frame.diffuse;
    let sum = 0.282095 * (*terms)[0] +
        0.488603 * ((*terms)[1] * n.y + (*terms)[2] * n.z + (*terms)[3] * n.x) +
        1.092548 * ((*terms)[4] * n.x * n.y + (*terms)[5] * n.y * n.z + (*terms)[7] * n.x * n.z) +
        0.315392 * (*terms)[6] * (3 * n.z * n.z - 1) +
        0.546274 * (*terms)[8] * (n.x * n.x - n.y * n.y);
    return max(sum.rgb, vec3f()) * frame.environment.tint;
}

// The second factor gives back what further bounces between microfacets would reflect.
fn specular_albedo(reflectance: vec3f, terms: vec2f) -> vec3f {
    return (reflectance * terms.x + terms.y) * (1 + reflectance * (1 / (terms.x + terms.y) - 1));
}

fn environment_light(surface: Surface) -> vec3f {
    let place = vec2f(saturate(dot(surface.normal, surface.view)), surface.roughness);
    let terms = textureSampleLevel(brdf_table, smooth_sampler, place, 0).rg;
    // A rough surface's lobe leans from the mirror direction towards the normal.
    let lobe = mix(reflect(-surface.view, surface.normal), surface.normal,
                   pow(max(surface.roughness, 1e-3), 4));
    let specular = radiance(environment_cube, frame.environment, lobe, surface.roughness);

    let dielectric = mix(surface.color * diffuse_radiance(surface.normal), specular,
                         specular_albedo(vec3f(DIELECTRIC_REFLECTANCE), terms));
    return mix(dielectric, specular * specular_albedo(surface.color, terms), surface.metallic);
}
