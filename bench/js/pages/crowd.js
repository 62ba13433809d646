// three.js with a thousand meshes, each with a draw and a uniform write of its own.
import * as THREE from 'three/webgpu';

const renderer = new THREE.WebGPURenderer({canvas: document.querySelector('canvas')});
await renderer.init();
if (!renderer.backend.isWebGPUBackend) throw Error('no WebGPU');

const scene = new THREE.Scene();
const camera = new THREE.PerspectiveCamera(60).translateZ(24);
const [shape, material] = [new THREE.OctahedronGeometry(0.4), new THREE.MeshNormalMaterial()];
for (let i = 0; i < 1000; i++) {
  const mesh = new THREE.Mesh(shape, material);
  mesh.position
    .set((i % 10) - 5, (Math.floor(i / 10) % 10) - 5, Math.floor(i / 100))
    .multiplyScalar(1.5);
  scene.add(mesh);
}

export async function step() {
  await new Promise(requestAnimationFrame);
  for (const mesh of scene.children) mesh.rotation.y += 0.02;
  renderer.render(scene, camera);
}

export const finish = () => renderer.backend.device.queue.onSubmittedWorkDone();

export async function output() {
  const target = new THREE.RenderTarget(64, 64);
  renderer.setRenderTarget(target);
  renderer.render(scene, camera);
  const pixels = await renderer.readRenderTargetPixelsAsync(target, 0, 0, 64, 64);
  if (new Set(pixels).size < 8) throw Error('The picture is blank');
  return [...pixels];
}
