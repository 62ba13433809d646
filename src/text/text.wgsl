// One quad for each glyph. HarfBuzz's own source, which defines hb_gpu_draw, follows at run time.

struct Layer {
    color: vec4f, // Premultiplied.
    origin: vec2f, // Of the block, on the surface.
    x_axis: vec2f, // Where one of the block's pixels to the right leads.
    surface_size: vec2f,
    exponent: f32,
}

@group(0) @binding(0) var<uniform> layer: Layer;
@group(0) @binding(1) var<storage> curves: array<vec2i>;

fn atlas_texel(offset: i32) -> vec4i {
    let pairs = curves[offset].xxyy;
    return (pairs << vec4u(16, 0, 16, 0)) >> vec4u(16);
}

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) in_glyph: vec2f,
    @location(1) @interpolate(flat) glyph: u32,
}

@vertex
fn place(@builtin(vertex_index) index: u32, @location(0) pen: vec3f, @location(1) box: vec4i,
         @location(2) glyph: u32) -> Corner {
    // The quad reaches a pixel past the ink, for the pixels that an edge only touches.
    let margin = 1.0 / (pen.z * length(layer.x_axis));
    let far = vec2u(index & 1, index >> 1) == vec2u(1);
    let in_glyph = select(vec2f(box.xy) - margin, vec2f(box.zw) + margin, far);

    let in_block = pen.xy + in_glyph * vec2f(pen.z, -pen.z);
    let y_axis = vec2f(-layer.x_axis.y, layer.x_axis.x);
    let pixel = layer.origin + layer.x_axis * in_block.x + y_axis * in_block.y;
    let clip = (pixel / layer.surface_size - 0.5) * vec2f(2, -2);
    return Corner(vec4f(clip, 0, 1), in_glyph, glyph);
}

@fragment
fn cover(corner: Corner) -> @location(0) vec4f {
    let coverage = hb_gpu_draw(corner.in_glyph, corner.glyph, 0u);
    // Rounding leaves traces outside the outline, which a high gamma would show.
    return layer.color * select(0.0, pow(coverage, layer.exponent), coverage > 1.0 / 1024);
}
