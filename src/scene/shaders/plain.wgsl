// The core metallic-roughness material.

fn shade_surface(in: Fragment, surface: Surface, front: vec3f, side: f32, shares: vec4f,
                 openness: f32) -> Shaded {
    var sum = vec3f();
    for (var i = 0u; i < frame.light_count; i++) {
        let ray = incoming(i, surface.position, shares);
        sum += ray.color * reflected(surface, ray.direction);
    }
    return Shaded(sum + environment_light(surface) * openness, 1, vec4f(0, 0, 0, 1));
}
