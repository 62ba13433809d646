// three.js: points that a compute shader moves, over a floor whose texture came from a 2D canvas.
import {Fn, float, hash, instanceIndex, instancedArray, vec3} from 'three/tsl';
import * as THREE from 'three/webgpu';

const COUNT = 64;
const renderer = new THREE.WebGPURenderer({
  canvas: document.querySelector('canvas'),
  antialias: true,
});
await renderer.init();
if (!renderer.backend.isWebGPUBackend) throw Error('no WebGPU');

const pad = Object.assign(document.createElement('canvas'), {width: 32, height: 32}).getContext(
  '2d',
);
for (let i = 0; i < 64; i++) {
  pad.fillStyle = `hsl(${i * 47} 80% 50%)`;
  pad.fillRect((i % 8) * 4, (i >> 3) * 4, 4, 4);
}
const floor = new THREE.Mesh(
  new THREE.PlaneGeometry(4, 4),
  new THREE.MeshLambertMaterial({map: new THREE.CanvasTexture(pad.canvas)}),
);
floor.rotation.x = -1;

const places = instancedArray(COUNT, 'vec3');
const drift = Fn(() => {
  const place = places.element(instanceIndex);
  const push = vec3(hash(instanceIndex), hash(instanceIndex.add(COUNT)), 0.5).sub(0.5);
  place.assign(
    place
      .mul(0.97)
      .add(push.mul(0.15))
      .add(place.yxz.mul(vec3(0.05, -0.05, 0))),
  );
})().compute(COUNT);
const sparks = new THREE.Sprite(
  new THREE.SpriteNodeMaterial({
    positionNode: places.toAttribute().add(vec3(0, 0, 1)),
    scaleNode: float(0.1),
  }),
);
sparks.count = COUNT;

const scene = new THREE.Scene().add(
  floor,
  sparks,
  new THREE.HemisphereLight(0xffffff, 0x404040, 3),
);
const camera = new THREE.PerspectiveCamera(50).translateZ(5);

export function step() {
  renderer.compute(drift);
  renderer.render(scene, camera);
}

export const read = async () => [
  ...new Float32Array(await renderer.getArrayBufferAsync(places.value)),
];
