struct Clock {
    step: u32,
    cells: u32,
}

@group(0) @binding(0) var<uniform> clock: Clock;
@group(0) @binding(1) var<storage, read> old_cells: array<u32>;
@group(0) @binding(2) var<storage, read_write> new_cells: array<u32>;

// Every cell changes at every step, and a wrong one never heals.
@compute @workgroup_size(256)
fn advance(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var cell = id.x; cell < clock.cells; cell += groups.x * 256u) {
        let left = old_cells[max(cell, 1u) - 1u];
        new_cells[cell] = (old_cells[cell] ^ cell) * 0x2c1b3c6du + (left >> 11u) + clock.step;
    }
}
