// An ordinary three.js program, which knows nothing of unlost. A compute shader winds up a
// spiral of stars, and their places are never anywhere but on the GPU.
import {Fn, color, float, hash, instanceIndex, instancedArray, mix, vec3} from 'three/tsl';
import * as THREE from 'three/webgpu';

const ARMS = 3;
const RADIUS = 4;

const renderer = new THREE.WebGPURenderer({canvas: document.querySelector('canvas')});
renderer.setSize(innerWidth, innerHeight, false);
await renderer.init();

const STARS = renderer.backend.device?.adapterInfo.isFallbackAdapter ? 2500 : 60000;
const places = instancedArray(STARS, 'vec3');
const random = (/** @type {number} */ stream) => hash(instanceIndex.add(stream * STARS));
const distance = random(0).pow(1.5).mul(RADIUS);

renderer.compute(
  Fn(() => {
    const angle = float(instanceIndex.mod(ARMS))
      .mul((2 * Math.PI) / ARMS)
      .sub(distance.mul(0.8));
    const scatter = vec3(random(1), random(2), random(3)).sub(0.5).mul(2);
    const spoke = vec3(angle.cos(), 0, angle.sin()).mul(distance);
    places.element(instanceIndex).assign(
      spoke.add(
        scatter
          .mul(scatter)
          .mul(scatter)
          .mul(vec3(0.5, 0.2, 0.5)),
      ),
    );
  })().compute(STARS),
);

// The inner stars turn faster, so the arms show how long the simulation has run.
const orbit = Fn(() => {
  const place = places.element(instanceIndex);
  const turn = float(0.012).div(place.length().add(1.5)).toVar();
  place.assign(
    vec3(
      place.x.mul(turn.cos()).sub(place.z.mul(turn.sin())),
      place.y,
      place.x.mul(turn.sin()).add(place.z.mul(turn.cos())),
    ),
  );
})().compute(STARS);

const stars = new THREE.Sprite(
  new THREE.SpriteNodeMaterial({
    positionNode: places.toAttribute(),
    colorNode: mix(color(0xff9548), color(0x3c64ff), distance.div(RADIUS).sqrt()).mul(0.35),
    scaleNode: float(6 / Math.sqrt(STARS)),
    blending: THREE.AdditiveBlending,
    depthWrite: false,
  }),
);
stars.count = STARS;
stars.frustumCulled = false;

const scene = new THREE.Scene().add(stars);
scene.background = new THREE.Color(0x05060c);
const camera = new THREE.PerspectiveCamera(50, innerWidth / innerHeight);
camera.position.set(0, 6, 6.5);
camera.lookAt(0, -0.4, 0);

renderer.setAnimationLoop(() => {
  renderer.compute(orbit);
  renderer.render(scene, camera);
});
