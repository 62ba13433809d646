"""A plain pygfx program: a lit, textured knot with a shadow. Prints a hash of each frame."""

import hashlib

import numpy as np
import pygfx as gfx
from rendercanvas.offscreen import RenderCanvas

canvas = RenderCanvas(size=(160, 120), pixel_ratio=1)
renderer = gfx.renderers.WgpuRenderer(canvas)

pattern = np.random.default_rng(1).integers(64, 256, (16, 16, 3), dtype=np.uint8)
knot = gfx.Mesh(
    gfx.torus_knot_geometry(1, 0.3, 64, 12), gfx.MeshPhongMaterial(map=gfx.Texture(pattern, dim=2))
)
wall = gfx.Mesh(gfx.plane_geometry(10, 10), gfx.MeshPhongMaterial(color="#468"))
wall.local.z = -2
sun = gfx.DirectionalLight()
sun.local.position = (2, 3, 5)
sun.shadow.camera.width = sun.shadow.camera.height = 10
sun.cast_shadow = knot.cast_shadow = wall.receive_shadow = True

camera = gfx.PerspectiveCamera(60, 4 / 3)
camera.local.z = 5
scene = gfx.Scene().add(knot, wall, sun, gfx.AmbientLight())
canvas.request_draw(lambda: renderer.render(scene, camera))

for frame in range(6):
    knot.local.euler_y = frame / 3
    picture = np.asarray(canvas.draw())
    assert len(np.unique(picture.reshape(-1, 4), axis=0)) > 500, "the frame is blank"
    print(hashlib.sha256(picture.tobytes()).hexdigest())
