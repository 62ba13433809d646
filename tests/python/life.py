"""A plain wgpu-py program: the game of life on the GPU, checked against NumPy."""

import numpy as np
import wgpu

SIDE = 32
GENERATIONS = 24
SHADER = """
@group(0) @binding(0) var<storage, read> before: array<array<u32, 32>, 32>;
@group(0) @binding(1) var<storage, read_write> after: array<array<u32, 32>, 32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var block = 0u;
    for (var i = 0u; i < 9u; i++) {
        block += before[(id.y + 31u + i / 3u) % 32u][(id.x + 31u + i % 3u) % 32u];
    }
    after[id.y][id.x] = u32(block == 3u || block - before[id.y][id.x] == 3u);
}
"""

board = np.random.default_rng(1).integers(0, 2, (SIDE, SIDE), dtype=np.uint32)
device = wgpu.gpu.request_adapter_sync().request_device_sync()
usage = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC
buffers = [device.create_buffer_with_data(data=board, usage=usage) for _ in range(2)]
pipeline = device.create_compute_pipeline(
    layout="auto", compute={"module": device.create_shader_module(code=SHADER)}
)

for _ in range(GENERATIONS):
    group = device.create_bind_group(
        layout=pipeline.get_bind_group_layout(0),
        entries=[{"binding": i, "resource": {"buffer": b}} for i, b in enumerate(buffers)],
    )
    encoder = device.create_command_encoder()
    compute = encoder.begin_compute_pass()
    compute.set_pipeline(pipeline)
    compute.set_bind_group(0, group)
    compute.dispatch_workgroups(SIDE // 8, SIDE // 8)
    compute.end()
    device.queue.submit([encoder.finish()])
    buffers.reverse()

    block = sum(np.roll(board, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1))
    board = ((block == 3) | (block - board == 3)).astype(np.uint32)

result = np.frombuffer(device.queue.read_buffer(buffers[0]), np.uint32).reshape(SIDE, SIDE)
assert board.any()
assert np.array_equal(result, board)
print(board.sum(), "cells live")
