// Draws one sample of a texture to a carrier, or back. shader_copy.c puts two aliases in front:
// Scalar, and Source, the type of the texture that is read.
alias Texel = vec4<Scalar>;

@group(0) @binding(0) var source: Source;
@group(0) @binding(1) var present: texture_2d<f32>;

// To save, the instance is the sample. To restore, it is eight times that, plus a bit or a round.
struct Varying {
  @builtin(position) at: vec4f,
  @location(0) @interpolate(flat) instance: u32,
}

// One triangle over the whole target.
@vertex fn vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32) -> Varying {
  return Varying(vec4f(f32(corner & 1u) * 4 - 1, f32(corner >> 1u) * 4 - 1, 0, 1), instance);
}

@fragment fn save(in: Varying) -> @location(0) Texel {
  return textureLoad(source, vec2i(in.at.xy), i32(in.instance));
}

fn carried(in: Varying) -> Texel {
  return textureLoad(source, vec2i(in.at.xy), 0);
}

// The other samples are discarded, since wgpu's SPIR-V for a sample mask fails Vulkan validation.
@fragment fn restore_colour(in: Varying, @builtin(sample_index) sample: u32) -> @location(0) Texel {
  if sample != in.instance >> 3u { discard; }
  return carried(in);
}

@fragment fn restore_depth(in: Varying, @builtin(sample_index) sample: u32) -> @builtin(frag_depth) f32 {
  if sample != in.instance >> 3u { discard; }
  return f32(carried(in).x);
}

@fragment fn restore_stencil(in: Varying, @builtin(sample_index) sample: u32) {
  if sample != in.instance >> 3u { discard; }
  if ((u32(carried(in).x) >> (in.instance & 7u)) & 1u) == 0u { discard; }
}

// Each round tries another offset, on the samples that do not yet read as they did: -0.5 to -2
// units, 0.5, 1, and last none.
@fragment fn correct_depth(in: Varying, @builtin(sample_index) sample: u32) -> @builtin(frag_depth) f32 {
  if sample != in.instance >> 3u { discard; }
  let depth = f32(carried(in).x);
  if depth == textureLoad(present, vec2i(in.at.xy), 0).x { discard; }
  let round = f32(in.instance & 7u);
  let halves = select(-1 - round, (round - 3) % 3, round > 3);
  return saturate(depth + halves / 33554432);
}
