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
    // The dielectric. In the core material these are constants, which the compiler folds away.
    reflectance: vec3f, // Head-on.
    specular: f32,      // The strength of its reflection.
    opacity: f32,       // The share of the entering light that is scattered, and not transmitted.
}

struct Shaded {
    radiance: vec3f,
    glow_share: f32,
    through: vec4f, // What shows through the surface, already tone-mapped; and the pixel's cover.
}

struct Ray {
    direction: vec3f, // Towards the light.
    color: vec3f,
}

fn halfway_of(view: vec3f, light: vec3f) -> vec3f {
    let between = light + view;
    return between * inverseSqrt(max(dot(between, between), 1e-12));
}

fn schlick(cosine: f32) -> f32 {
    return pow(max(1 - abs(cosine), 1e-6), 5);
}

fn grazing_of(view: vec3f, light: vec3f) -> f32 {
    return schlick(dot(view, halfway_of(view, light)));
}

fn dielectric_fresnel(surface: Surface, grazing: f32) -> vec3f {
    return surface.specular * mix(surface.reflectance, vec3f(1), grazing);
}

// Times the cosine, and with no Fresnel term.
fn specular_lobe(normal: vec3f, view: vec3f, light: vec3f, roughness: f32) -> f32 {
    let nl = saturate(dot(normal, light));
    let nv = clamp(dot(normal, view), 1e-4, 1);
    let nh = saturate(dot(normal, halfway_of(view, light)));
    let alpha2 = pow(max(roughness, LEAST_ROUGHNESS), 4);

    let peak = mix(1, alpha2, nh * nh);
    let distribution = alpha2 / (PI * peak * peak);
    let masking = nv * sqrt(mix(nl * nl, 1, alpha2)) + nl * sqrt(mix(nv * nv, 1, alpha2));
    return distribution / (2 * masking) * nl;
}

// The BRDF times the cosine.
fn reflected(surface: Surface, light: vec3f) -> vec3f {
    let specular = specular_lobe(surface.normal, surface.view, light, surface.roughness);
    let diffuse = surface.color * (surface.opacity * saturate(dot(surface.normal, light)) / PI);
    let grazing = grazing_of(surface.view, light);
    let fresnel = dielectric_fresnel(surface, grazing);
    return mix(diffuse * (1 - largest(fresnel)) + specular * fresnel,
               specular * mix(surface.color, vec3f(1), grazing), surface.metallic);
}

fn incoming(index: u32, position: vec3f, shares: vec4f) -> Ray {
    let row = frame.first_light_row + 4 * index;
    let place = table[row];
    let axis = table[row + 1];
    let color = table[row + 2];
    let cone = table[row + 3];

    var light = -axis.xyz;
    var share = select(1, shares[max(u32(color.w), 1) - 1], color.w > 0);
    if axis.w == 0 {
        let offset = place.xyz - position;
        let distance2 = max(dot(offset, offset), 1e-12);
        light = offset * inverseSqrt(distance2);
        let reach = select(0, distance2 / (place.w * place.w), place.w > 0);
        let spot = saturate(dot(axis.xyz, -light) * cone.x + cone.y);
        share = saturate(1 - reach * reach) * spot * spot / distance2;
    }
    return Ray(light, color.rgb * share);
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

fn dielectric_albedo(surface: Surface, terms: vec2f) -> vec3f {
    return surface.specular * specular_albedo(surface.reflectance, terms);
}

// The scale and the bias of the reflectance, and the sheen's albedo.
fn integrals(normal: vec3f, direction: vec3f, roughness: f32) -> vec3f {
    let place = vec2f(saturate(dot(normal, direction)), roughness);
    return textureSampleLevel(brdf_table, smooth_sampler, place, 0).rgb;
}

fn mirrored_radiance(normal: vec3f, view: vec3f, roughness: f32) -> vec3f {
    // A rough surface's lobe leans from the mirror direction towards the normal.
    let lobe = mix(reflect(-view, normal), normal, pow(max(roughness, 1e-3), 4));
    return radiance(environment_cube, frame.environment, lobe, roughness);
}

fn environment_light(surface: Surface) -> vec3f {
    let terms = integrals(surface.normal, surface.view, surface.roughness).rg;
    let specular = mirrored_radiance(surface.normal, surface.view, surface.roughness);
    let diffuse = surface.color * surface.opacity * diffuse_radiance(surface.normal);
    let albedo = dielectric_albedo(surface, terms);
    return mix(diffuse * (1 - largest(albedo)) + specular * albedo,
               specular * specular_albedo(surface.color, terms), surface.metallic);
}
