// PlayCanvas: a sphere leaves a trail in a target that is never cleared, which a box then wears.
import * as pc from 'playcanvas';

const canvas = document.querySelector('canvas');
const graphicsDevice = await pc.createGraphicsDevice(canvas, {deviceTypes: ['webgpu']});
if (!graphicsDevice.isWebGPU) throw Error('no WebGPU');
const options = new pc.AppOptions();
options.graphicsDevice = graphicsDevice;
options.componentSystems = [
  pc.CameraComponentSystem,
  pc.LightComponentSystem,
  pc.RenderComponentSystem,
];
const app = new pc.AppBase(canvas);
app.init(options);

function place(component, settings, x, z) {
  const entity = new pc.Entity();
  app.root.addChild(entity);
  entity.addComponent(component, settings);
  entity.setPosition(x, 0, z);
  return entity;
}

const FAR_AWAY = 100;
const colorBuffer = new pc.Texture(graphicsDevice, {
  width: 48,
  height: 48,
  format: pc.PIXELFORMAT_RGBA8,
  mipmaps: false,
});
const renderTarget = new pc.RenderTarget({colorBuffer});
place('camera', {renderTarget, clearColorBuffer: false, priority: -1}, FAR_AWAY, 6);
const brush = place('render', {type: 'sphere'}, FAR_AWAY, 0);

const material = new pc.StandardMaterial();
material.diffuseMap = colorBuffer;
material.update();
const box = place('render', {type: 'box', material}, 0, 0);
place('camera', {}, 0, 2.2);
place('light', {type: 'directional'}, 0, 0).setEulerAngles(65, 25, 0);

export function step(number) {
  brush.setPosition(FAR_AWAY + 1.8 * Math.cos(number / 5), 1.8 * Math.sin(number / 5), 0);
  box.setEulerAngles(10, number, 0);
  app.update(1 / 60);
  app.render();
}

export const read = async () => [
  ...(await colorBuffer.read(0, 0, 48, 48, {renderTarget, immediate: true})),
];
