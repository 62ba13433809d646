// Positions are in pixels from the top left, and colours are premultiplied.
struct Stroke {
    clip: vec4f,   // Left, top, right, bottom.
    color: vec4f,
    origin: vec2f, // The place on the tile, from 0 to 1, of the clip's top left corner.
    scale: vec2f,  // The tile's size.
    viewport: vec2f,
    radius: f32,
    depth: f32,
}

@group(0) @binding(0) var<uniform> stroke: Stroke;
@group(0) @binding(1) var bilinear: sampler;
@group(1) @binding(0) var image: texture_2d<f32>;

fn to_pixels(on_tile: vec2f) -> vec2f {
    return stroke.clip.xy + (on_tile - stroke.origin) * stroke.scale;
}

fn to_position(pixel: vec2f) -> vec4f {
    return vec4f((pixel / stroke.viewport * 2 - 1) * vec2f(1, -1), stroke.depth, 1);
}

fn corner(index: u32) -> vec2f {
    return vec2f(f32(index & 1), f32(index >> 1));
}

@vertex fn image_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return to_position(mix(stroke.clip.xy, stroke.clip.zw, corner(index)));
}

@fragment fn image_fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let on_tile = stroke.origin + (floor(position.xy) + 0.5 - stroke.clip.xy) / stroke.scale;
    return textureSampleLevel(image, bilinear, on_tile, 0) * stroke.color;
}

@vertex fn fill_vertex(@location(0) on_tile: vec2f) -> @builtin(position) vec4f {
    return to_position(to_pixels(on_tile));
}

@fragment fn fill_fragment() -> @location(0) vec4f {
    return stroke.color;
}

// All that lies within the radius of a segment.
struct Capsule {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(perspective, sample) offset: vec2f, // Along it, and across.
    @location(1) @interpolate(flat) span: f32,
}

fn capsule(index: u32, start: vec2f, end: vec2f) -> Capsule {
    let span = distance(start, end);
    let along = select(vec2f(1, 0), (end - start) / span, span > 0);
    let offset = corner(index) * (vec2f(span, 0) + 2 * stroke.radius) - stroke.radius;
    let pixel = start + along * offset.x + vec2f(-along.y, along.x) * offset.y;
    return Capsule(to_position(pixel), offset, span);
}

@vertex fn line_vertex(@builtin(vertex_index) index: u32, @location(0) ends: vec4f) -> Capsule {
    return capsule(index, to_pixels(ends.xy), to_pixels(ends.zw));
}

// A point is drawn whole by the cell that holds its centre. Cells at the rim also draw those beyond.
@vertex fn point_vertex(@builtin(vertex_index) index: u32, @location(0) ends: vec4f) -> Capsule {
    let centre = to_pixels(ends.xy);
    let held = all((centre >= stroke.clip.xy) | (stroke.clip.xy <= vec2f(0))) &&
               all((centre <= stroke.clip.zw) | (stroke.clip.zw >= stroke.viewport));
    return capsule(select(0u, index, held), centre, centre);
}

@fragment fn capsule_fragment(in: Capsule) -> @location(0) vec4f {
    if distance(in.offset, vec2f(clamp(in.offset.x, 0, in.span), 0)) > stroke.radius {
        discard;
    }
    return stroke.color;
}
