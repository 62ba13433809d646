// Babylon Lite: a ring of turning boxes, each with a texture of its own.
import * as Lite from '@babylonjs/lite';

const engine = await Lite.createEngine(document.querySelector('canvas'));
const scene = Lite.createSceneContext(engine);
scene.camera = Lite.createFreeCamera({x: 0, y: 1, z: -6}, {x: 0, y: 0, z: 0});
Lite.addToScene(scene, Lite.createDirectionalLight([-0.2, -0.5, 1], 1));

const boxes = Array.from({length: 5}, (_, i) => {
  const box = Lite.createBox(engine, 1.2);
  const pixels = Uint8Array.from({length: 8 * 8 * 4}, (_, at) =>
    at % 4 === 3 ? 255 : at * (11 + 6 * i),
  );
  box.material = Lite.createStandardMaterial();
  box.material.diffuseTexture = Lite.createTexture2DFromPixels(engine, pixels, 8, 8);
  box.position.set(1.6 * Math.cos(i * 1.257), 1.6 * Math.sin(i * 1.257), 0);
  Lite.addToScene(scene, box);
  return box;
});
await Lite.registerScene(scene);

export function step(number) {
  boxes.forEach((box, i) => box.rotation.set(i + number / 9, number / 13, 0));
  Lite.renderFrame(engine, 16);
}

export const read = () => Lite.waitForGpuIdle(engine);
