// The material with its extensions. From the top: clearcoat, sheen, and a base whose dielectric
// has its own reflectance and may transmit. A layer that is off is a false constant.

@group(0) @binding(5) var behind: texture_2d<f32>;

struct Layers {
    coat_normal: vec3f,
    coat_roughness: f32,
    coat_share: f32, // Its strength times its Fresnel term.
    sheen_color: vec3f,
    sheen_roughness: f32,
    sheen_albedo: f32,
    tint: vec3f, // The share that is transmitted of the light that enters.
    exit: vec3f, // Where the line of sight leaves the volume.
}

fn with_specular(in: Fragment, plain: Surface) -> Surface {
    var surface = plain;
    let tint = specular_color_texel(in.uvs);
    surface.reflectance = min(material.reflectance * tint.rgb, vec3f(1));
    surface.specular = saturate(material.specular * specular_texel(in.uvs).a);
    if material.glossiness != 0 {
        surface.roughness = 1 - (1 - surface.roughness) * tint.a;
    }
    if TRANSMISSION {
        surface.opacity = 1 - saturate(material.transmission * transmission_texel(in.uvs).r);
    }
    return surface;
}

fn layers_of(in: Fragment, surface: Surface, front: vec3f, side: f32) -> Layers {
    var layers: Layers;
    if CLEARCOAT {
        var normal = front;
        if material.maps[CLEARCOAT_NORMAL_MAP].present != 0 {
            normal = bend_normal(in, front, material.maps[CLEARCOAT_NORMAL_MAP],
                                 clearcoat_normal_texel(in.uvs), material.clearcoat_normal_scale);
        }
        layers.coat_normal = normal * side;
        layers.coat_roughness =
            saturate(material.clearcoat_roughness * clearcoat_roughness_texel(in.uvs).g);
        layers.coat_share = saturate(material.clearcoat * clearcoat_texel(in.uvs).r) *
            mix(DIELECTRIC_REFLECTANCE, 1, schlick(dot(normal, surface.view)));
    }
    if SHEEN {
        layers.sheen_color = saturate(material.sheen_color * sheen_color_texel(in.uvs).rgb);
        layers.sheen_roughness =
            saturate(material.sheen_roughness * sheen_roughness_texel(in.uvs).a);
        layers.sheen_albedo = integrals(surface.normal, surface.view, layers.sheen_roughness).b;
    }
    if TRANSMISSION {
        let depth = material.thickness * thickness_texel(in.uvs).g * in.scale;
        layers.exit = surface.position +
            depth * refract(-surface.view, surface.normal, material.inverse_ior);
        layers.tint = surface.color * exp2(-material.absorption * depth) * (1 - surface.opacity) *
            (1 - surface.metallic);
    }
    return layers;
}

// What the sheen leaves to the base.
fn beneath_sheen(layers: Layers, albedo: f32) -> f32 {
    return 1 - largest(layers.sheen_color) * albedo;
}

fn layered_reflection(surface: Surface, layers: Layers, light: vec3f) -> vec3f {
    let normal = surface.normal;
    var sum = reflected(surface, light);
    if TRANSMISSION {
        // The specular lobe, mirrored to the far side.
        let mirrored = reflect(light, normal);
        let fresnel = dielectric_fresnel(surface, grazing_of(surface.view, mirrored));
        sum += layers.tint * (1 - largest(fresnel)) *
            specular_lobe(normal, surface.view, mirrored, surface.roughness);
    }
    if SHEEN {
        let albedo = max(layers.sheen_albedo, integrals(normal, light, layers.sheen_roughness).b);
        sum = sum * beneath_sheen(layers, albedo) + layers.sheen_color *
            sheen_lobe(layers.sheen_roughness, saturate(dot(normal, light)),
                       clamp(dot(normal, surface.view), 1e-4, 1),
                       dot(normal, halfway_of(surface.view, light)));
    }
    if CLEARCOAT {
        let coat = specular_lobe(layers.coat_normal, surface.view, light, layers.coat_roughness);
        sum = mix(sum, vec3f(coat), layers.coat_share);
    }
    return sum;
}

fn layered_environment(surface: Surface, layers: Layers) -> vec3f {
    var sum = environment_light(surface);
    if SHEEN {
        let lobe = mirrored_radiance(surface.normal, surface.view, layers.sheen_roughness);
        sum = sum * beneath_sheen(layers, layers.sheen_albedo) +
            lobe * layers.sheen_color * layers.sheen_albedo;
    }
    if CLEARCOAT {
        let coat = mirrored_radiance(layers.coat_normal, surface.view, layers.coat_roughness);
        sum = mix(sum, coat, layers.coat_share);
    }
    return sum;
}

// What has been drawn beyond `exit`, blurred by as much of the view's height as the lobe is wide.
fn picture_behind(exit: vec3f, roughness: f32) -> vec4f {
    const BLUR = 0.2;
    let clip = frame.to_clip * vec4f(exit, 1);
    let uv = clip.xy / max(clip.w, 1e-20) * vec2f(0.5, -0.5) + 0.5;
    let size = vec2f(textureDimensions(behind));
    let bending = saturate(2 / max(material.inverse_ior, 0.5) - 2);
    let width = max(BLUR * size.y * roughness * roughness * bending, 1);

    // Four samples hide the texels of a coarse level.
    let step = (width - 1) / (2 * size);
    var sum = vec4f();
    for (var i = 0; i < 4; i++) {
        let corner = vec2f(vec2i(i & 1, i >> 1)) * 2 - 1;
        sum += textureSampleLevel(behind, smooth_sampler, uv + corner * step, log2(width));
    }
    return sum / 4;
}

fn shade_surface(in: Fragment, plain: Surface, front: vec3f, side: f32, shares: vec4f,
                 openness: f32) -> Shaded {
    let surface = with_specular(in, plain);
    let layers = layers_of(in, surface, front, side);
    var sum = layered_environment(surface, layers) * openness;
    for (var i = 0u; i < frame.light_count; i++) {
        let ray = incoming(i, surface.position, shares);
        sum += ray.color * layered_reflection(surface, layers, ray.direction);
    }

    var through = vec4f(0, 0, 0, 1);
    if TRANSMISSION {
        let terms = integrals(surface.normal, surface.view, surface.roughness).rg;
        let share = layers.tint * (1 - largest(dielectric_albedo(surface, terms))) *
            beneath_sheen(layers, layers.sheen_albedo) * (1 - layers.coat_share);
        let seen = picture_behind(layers.exit, surface.roughness);
        through = vec4f(share * seen.rgb, 1 - dot(share, vec3f(1.0 / 3)) * (1 - seen.a));
    }
    return Shaded(sum, 1 - layers.coat_share, through);
}
