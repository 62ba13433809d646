// Adds the sheen's albedo to the BRDF table, in blue. It follows bake.wgsl and sheen.wgsl.

@fragment
fn integrate_sheen(in: Texel) -> @location(0) vec4f {
    const COUNT = 256u;
    let place = in.place * 0.5 + 0.5;
    let view = vec3f(sqrt(1 - place.x * place.x), 0, place.x);

    // The lobe is the same on both sides of the view, and narrowest at the horizon.
    var sum = 0.0;
    for (var i = 0u; i < COUNT; i++) {
        let root = (f32(i) + 0.5) / f32(COUNT);
        let nl = root * root;
        let turn = PI * fract(f32(i) * 0.618034);
        let light = vec3f(vec2f(cos(turn), sin(turn)) * sqrt(1 - nl * nl), nl);
        sum += 2 * root * sheen_lobe(place.y, nl, view.z, normalize(light + view).z);
    }
    return vec4f(0, 0, saturate(sum * 2 * PI / f32(COUNT)), 0);
}
