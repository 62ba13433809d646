// A soft dot whose hue drifts with the clock.
fn shade(fragment: Fragment) -> vec4f {
    let hue = 0.55 + 0.45 * cos(layer.time * 1.5 + vec3f(0, 2.1, 4.2));
    let glow = 1 - smoothstep(0.1, 0.5, distance(fragment.uv, vec2f(0.5)));
    return fragment.color * vec4f(hue, glow);
}
