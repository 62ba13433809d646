// Each of four sums adds a different one-to-one mix of every word and its position. So a change to
// one word always shows, and any other escapes only by agreeing in all 128 bits. hash_words in
// block_hash.c must match.
//
// A dispatch covers one window of the buffer, whose rows are the last of those bound. Workgroup
// memory and atomics are avoided: wgpu's SPIR-V for them fails Vulkan validation.
struct Row { hash: vec4u, changed: u32 }
@group(0) @binding(0) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> rows: array<Row>;
@group(0) @binding(2) var<storage, read_write> shares: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> packed: array<u32>;
const BLOCK = 16384u;
const THREADS = 64u;
struct In {
  @builtin(workgroup_id) block: vec3u,
  @builtin(num_workgroups) blocks: vec3u,
  @builtin(local_invocation_index) thread: u32,
}
fn row_of(in: In) -> u32 { return arrayLength(&rows) - in.blocks.x + in.block.x; }
fn length_of(in: In) -> u32 { return min(BLOCK, arrayLength(&words) - in.block.x * BLOCK); }
fn total(in: In, share: vec4u) -> vec4u {
  shares[in.block.x * THREADS + in.thread] = share;
  storageBarrier();
  var sum = vec4u();
  for (var i = 0u; i < THREADS; i++) { sum += shares[in.block.x * THREADS + i]; }
  return sum;
}
@compute @workgroup_size(THREADS) fn compare(in: In) {
  var sum = vec4u();
  for (var i = in.thread; i < length_of(in); i += THREADS) {
    var x = vec4u(0x6A09E667u, 0xBB67AE85u, 0x3C6EF373u, 0xA54FF539u) * (i + 1u);
    x += vec4u(words[in.block.x * BLOCK + i]);
    x = (x ^ (x >> vec4u(16u))) * vec4u(0x510E527Fu, 0x9B05688Du, 0x1F83D9ABu, 0x5BE0CD19u);
    x = (x ^ (x >> vec4u(15u))) * 0x9E3779B9u;
    sum += x ^ (x >> vec4u(16u));
  }
  sum = total(in, sum);
  let row = row_of(in);
  if in.thread == 0u { rows[row] = Row(sum, u32(any(sum != rows[row].hash))); }
}
@compute @workgroup_size(THREADS) fn pack(in: In) {
  let changed = rows[row_of(in)].changed;
  var earlier = 0u;
  for (var i = in.thread; i < row_of(in) * changed; i += THREADS) { earlier += rows[i].changed; }
  let slot = total(in, vec4u(earlier)).x;
  if changed == 0u || slot >= arrayLength(&packed) / BLOCK { return; }
  for (var i = in.thread; i < length_of(in); i += THREADS) {
    packed[slot * BLOCK + i] = words[in.block.x * BLOCK + i];
  }
}
