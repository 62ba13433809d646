"""The loops of ../loops, and a frame of meshes. What each one's argument counts is its own."""

from collections.abc import Callable
from typing import Any

import kit
from kit import MIB, Loop, device, queue

VARIANTS = 64  # Each frame sends the noise from another byte on.
VIDEO_WIDTH = 1920
LAYER_BYTES = 32 * MIB
THREADS = 1 << 16
UNIFORM_STRIDE = 256


def stepping(
    entry_point: str,
    words: int,
    inputs: dict[int, Any],
    upload: Callable[[Any, int], None],
    threads: int = 0,
) -> Loop:
    """Each frame uploads something, and takes it into a state of `words`."""
    state, pipeline = kit.storage(words * 4), kit.compute(entry_point)
    group = kit.bind(pipeline, {0: state, **inputs})

    def frame(index: int) -> None:
        encoder = device.create_command_encoder()
        upload(encoder, index)
        kit.dispatch(encoder, pipeline, threads or words, group)
        kit.submit(encoder)
        kit.wait()

    return Loop(frame, state)


def writes(objects: int) -> Loop:
    noise = kit.noise(objects + VARIANTS + 64)

    def upload(_: Any, index: int) -> None:
        for i in range(objects):
            queue.write_buffer(loop.result, i * 128, noise, i + index % VARIANTS, 64)

    loop = stepping("advance", objects * 32, {}, upload)
    return loop


def table(mib: int) -> Loop:
    loop = stepping("advance", mib * MIB // 4, {}, lambda *_: None, THREADS)
    queue.write_buffer(loop.result, 0, kit.noise(mib * MIB))
    return loop


def belt(chunk_mib: int) -> Loop:
    used = 4096
    noise, target = kit.noise(used + VARIANTS), kit.storage(used)
    chunk = device.create_buffer(size=chunk_mib * MIB, usage="MAP_WRITE|COPY_SRC")

    def upload(encoder: Any, index: int) -> None:
        chunk.map_sync("WRITE")
        chunk.write_mapped(noise[index % VARIANTS :][:used])
        chunk.unmap()
        encoder.copy_buffer_to_buffer(chunk, 0, target, 0, used)

    return stepping("add_input", used // 4, {1: target}, upload)


def atlas(side: int) -> Loop:
    tile, tiles, tile_bytes = 128, 16, 128 * 128 * 4
    staging = kit.buffer("COPY_SRC", tiles * tile_bytes)
    noise = kit.noise(staging.size + VARIANTS)
    picture = kit.texture("TEXTURE_BINDING|COPY_DST", side * tile, side * tile)

    def upload(encoder: Any, index: int) -> None:
        queue.write_buffer(staging, 0, noise, index % VARIANTS, staging.size)
        for i in range(tiles):
            y, x = divmod((index * tiles + i) * 7919 % side**2, side)
            source = {"buffer": staging, "offset": i * tile_bytes, "bytes_per_row": tile * 4}
            place = {"texture": picture, "origin": (x * tile, y * tile, 0)}
            encoder.copy_buffer_to_texture(source, place, (tile, tile, 1))

    return stepping("add_picture", THREADS, {2: picture.create_view()}, upload)


def video_in(rows: int) -> Loop:
    texels = VIDEO_WIDTH * rows
    noise = kit.noise(texels * 4 + VARIANTS)
    picture = kit.texture("TEXTURE_BINDING|COPY_DST", VIDEO_WIDTH, rows)

    def upload(_: Any, index: int) -> None:
        kit.fill(picture, noise[index % VARIANTS :][: texels * 4])

    return stepping("add_picture", texels, {2: picture.create_view()}, upload)


def reading(words: int, map_count: int, map_size: int, stride: int = 0) -> Loop:
    state, pipeline = kit.storage(max(words * 4, map_count * stride)), kit.compute("advance")
    group = kit.bind(pipeline, {0: state})
    maps = [kit.buffer("MAP_READ", map_size) for _ in range(map_count)]

    def frame(_: int) -> None:
        encoder = device.create_command_encoder()
        kit.dispatch(encoder, pipeline, words, group)
        kit.read_back(encoder, state, maps, stride)

    return Loop(frame, state)


def racing(particles: int) -> Loop:
    state, counter, answer = kit.storage(particles * 4), kit.storage(4), kit.buffer("MAP_READ", 4)
    pipeline = kit.compute("select_some")
    group = kit.bind(pipeline, {0: state, 4: kit.storage(particles * 4), 5: counter})

    def frame(_: int) -> None:
        encoder = device.create_command_encoder()
        encoder.clear_buffer(counter)
        kit.dispatch(encoder, pipeline, particles, group)
        kit.read_back(encoder, counter, [answer])

    return Loop(frame, state)


def load_weights(count: int) -> list[Any]:
    noise = kit.noise(LAYER_BYTES + count)
    layers = [kit.storage(LAYER_BYTES) for _ in range(count)]
    for i, layer in enumerate(layers):
        queue.write_buffer(layer, 0, noise, i, LAYER_BYTES)
        queue.submit([])
        kit.wait()
    return layers


def inferring(pipeline: Any, state: Any, groups: Callable[[int], list[Any]]) -> Loop:
    answer = kit.buffer("MAP_READ", 4)

    def frame(token: int) -> None:
        encoder = device.create_command_encoder()
        kit.dispatch(encoder, pipeline, THREADS, *groups(token))
        kit.read_back(encoder, state, [answer])

    return Loop(frame, state)


def weights(count: int) -> Loop:
    state, pipeline = kit.storage(THREADS * 4), kit.compute("apply_constants")
    groups = [kit.bind(pipeline, {0: state, 8: layer}) for layer in load_weights(count)]
    return inferring(pipeline, state, lambda _: groups)


def decoder(count: int) -> Loop:
    state, pipeline = kit.storage(THREADS * 4), kit.compute("apply_weights")
    layers = [(layer, kit.storage(4 * MIB)) for layer in load_weights(count)]
    place, quarter = kit.buffer("UNIFORM", 16), LAYER_BYTES // 4

    def groups(token: int) -> list[Any]:
        queue.write_buffer(place, 0, token.to_bytes(4, "little"))
        return [
            kit.bind(pipeline, {0: state, 3: kit.part(layer, at, quarter), 4: cache, 7: place})
            for layer, cache in layers
            for at in range(0, LAYER_BYTES, quarter)
        ]

    return inferring(pipeline, state, groups)


def drawing(count: int, fragment: str, binding: int, view: Callable[[int], Any]) -> Loop:
    """Triangles with a bind group each, which has `view(i)` at `binding`."""
    module = kit.shaders()
    pipeline = device.create_render_pipeline(
        layout="auto",
        vertex={"module": module, "entry_point": "place_mesh"},
        fragment={"module": module, "entry_point": fragment, "targets": [{"format": "rgba8unorm"}]},
    )
    places, groups = kit.buffer("UNIFORM", count * UNIFORM_STRIDE), []
    for i in range(count):
        queue.write_buffer(places, i * UNIFORM_STRIDE, i.to_bytes(4, "little"))
        place = kit.part(places, i * UNIFORM_STRIDE, 16)
        groups.append(kit.bind(pipeline, {binding: view(i), 7: place}))
    target, pixels = kit.texture("RENDER_ATTACHMENT|COPY_SRC", 256, 256), kit.storage(256 * 1024)
    color = {"view": target.create_view(), "load_op": "clear", "store_op": "store"}

    def frame(_: int) -> None:
        encoder = device.create_command_encoder()
        commands = encoder.begin_render_pass(color_attachments=[color])
        commands.set_pipeline(pipeline)
        for group in groups:
            commands.set_bind_group(0, group)
            commands.draw(3)
        commands.end()
        rows = {"buffer": pixels, "bytes_per_row": 1024}
        encoder.copy_texture_to_buffer({"texture": target}, rows, target.size)
        kit.submit(encoder)
        kit.wait()

    return Loop(frame, pixels)


def noisy_view(side: int, layers: int, seed: int) -> Any:
    picture = kit.texture("TEXTURE_BINDING|COPY_DST", side, side, layers)
    kit.fill(picture, kit.noise(side * side * layers * 4 + seed))
    return picture.create_view(dimension="2d-array" if layers > 1 else "2d")


def layers(count: int) -> Loop:
    array = noisy_view(4, 2048, 0)
    return drawing(count, "shade_mesh", 6, lambda _: array)


KINDS: dict[str, Callable[[int], Loop]] = {
    "writes": writes,
    "answer": lambda cells: reading(cells, 1, 4),
    "maps": lambda count: reading(count * 16, count, 16, 64),
    "scattered": lambda count: reading(count * 16, count, 16, 4096),
    "video-out": lambda rows: reading(rows * VIDEO_WIDTH, 1, rows * VIDEO_WIDTH * 4),
    "video-in": video_in,
    "belt": belt,
    "atlas": atlas,
    "table": table,
    "layers": layers,
    "meshes": lambda count: drawing(count, "shade_picture", 2, lambda i: noisy_view(16, 1, i)),
    "weights": weights,
    "decoder": decoder,
    "racing": racing,
}
