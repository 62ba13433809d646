// The BRDF of KHR_materials_sheen: Conty and Kulla's distribution, with their fitted visibility.

const LEAST_SHEEN_ROUGHNESS = 0.07;

fn sheen_curve(x: f32, alpha: f32) -> f32 {
    let t = (1 - alpha) * (1 - alpha);
    return mix(21.5473, 25.3245, t) /
        (1 + mix(3.82987, 3.32435, t) * pow(max(x, 1e-6), mix(0.19823, 0.16801, t))) +
        mix(-1.97760, -1.27393, t) * x + mix(-4.32054, -4.85967, t);
}

fn sheen_lambda(cosine: f32, alpha: f32) -> f32 {
    let near = sheen_curve(min(cosine, 1 - cosine), alpha);
    return exp(select(2 * sheen_curve(0.5, alpha) - near, near, cosine < 0.5));
}

// Times the cosine.
fn sheen_lobe(roughness: f32, nl: f32, nv: f32, nh: f32) -> f32 {
    let alpha = pow(max(roughness, LEAST_SHEEN_ROUGHNESS), 2);
    let distribution = (2 + 1 / alpha) * pow(max(1 - nh * nh, 1e-6), 0.5 / alpha) / (2 * PI);
    let masking = 1 + sheen_lambda(nv, alpha) + sheen_lambda(nl, alpha);
    return select(0, distribution / (4 * nv * masking), nl > 0);
}
