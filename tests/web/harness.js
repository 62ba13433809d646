// Real Chromium on its software GPU, and a server for the repository's pages.
import {execSync} from 'node:child_process';
import {once} from 'node:events';
import {readFileSync} from 'node:fs';
import {createServer} from 'node:http';
import {extname, join, resolve} from 'node:path';
import {chromium} from 'playwright-core';
import {PNG} from 'pngjs';

export const ROOT = resolve(import.meta.dirname, '../..');
export const BUILD = resolve(ROOT, process.env.UNLOST_WEB_BUILD ?? 'build-web');
export const TIMEOUT_MS = Number(process.env.UNLOST_TEST_TIMEOUT_MS ?? 180000);

const FLAGS = [
  '--enable-unsafe-webgpu',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
  '--disable-background-networking',
  '--disable-quic',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--js-flags=--expose-gc',
  '--enable-precise-memory-info',
];
const NEVER_BLOCK = ['--disable-domain-blocking-for-3d-apis', '--disable-gpu-process-crash-limit'];
const TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.wasm': 'application/wasm',
};
const IMPORTS = {
  '@babylonjs/lite': '/node_modules/@babylonjs/lite/dist/index.js',
  'onnxruntime-web/webgpu': '/node_modules/onnxruntime-web/dist/ort.webgpu.min.mjs',
  playcanvas: '/node_modules/playcanvas/build/playcanvas.mjs',
  'three/tsl': '/node_modules/three/build/three.tsl.js',
  'three/webgpu': '/node_modules/three/build/three.webgpu.js',
};

// Runs ahead of unlost, so it sees the browser's own devices, and can lose them behind its back.
function spy() {
  const spied = (globalThis.spied = {devices: [], crashes: 0, events: []});
  for (const type of ['lost', 'recovered', 'failed', 'unprotected'])
    addEventListener(`unlost:${type}`, ({detail}) =>
      spied.events.push({type, message: detail.message}),
    );
  if (!globalThis.GPUAdapter) return;
  spied.classes = {GPUDevice, GPUQueue, GPUBuffer};
  spied.requestAnimationFrame = requestAnimationFrame.bind(globalThis);
  const {requestAdapter} = GPU.prototype;
  GPU.prototype.requestAdapter = async function (options) {
    return spied.block ? null : requestAdapter.call(this, options);
  };
  const {requestDevice} = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    const device = await requestDevice.call(this, descriptor);
    spied.devices.push(new WeakRef(device));
    device.lost.then(({reason}) => {
      spied.crashes += reason === 'unknown';
    });
    await spied.onDevice?.(device);
    return device;
  };
  const {mapAsync} = GPUBuffer.prototype;
  GPUBuffer.prototype.mapAsync = function (...args) {
    return spied.beforeMap
      ? spied.beforeMap().then(() => mapAsync.apply(this, args))
      : mapAsync.apply(this, args);
  };
}

/** /blank.html has a canvas; /build is the web build; any other path is one in `root`. */
async function serve(root) {
  const server = createServer((request, response) => {
    const {pathname, searchParams} = new URL(request.url, 'http://127.0.0.1');
    const headers = {'content-type': TYPES[extname(pathname)] ?? 'application/octet-stream'};
    if (searchParams.has('policy')) headers['content-security-policy'] = searchParams.get('policy');
    if (pathname === '/blank.html') {
      return response.writeHead(200, headers).end(`<!doctype html><link rel="icon" href="data:,">
        ${searchParams.has('bare') ? '' : '<script src="/build/package/unlost.js"></script>'}
        <script type="importmap">${JSON.stringify({imports: IMPORTS})}</script>
        <body style="margin: 0; background: #fff"><canvas width="96" height="96" style="display: block"></canvas>`);
    }
    try {
      const body = readFileSync(
        pathname.startsWith('/build/') ? join(BUILD, pathname.slice(7)) : join(root, pathname),
      );
      response.writeHead(200, headers).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

/** `blocks`: as for users, Chromium withholds the GPU after a second crash. */
export async function launch({blocks = false, root = ROOT} = {}) {
  const executablePath = process.env.CHROMIUM ?? execSync('command -v chromium').toString().trim();
  const browser = await chromium.launch({
    executablePath,
    args: [...FLAGS, ...(blocks ? [] : NEVER_BLOCK)],
  });
  const [server, session] = [await serve(root), await browser.newBrowserCDPSession()];
  const crash = () => session.send('Browser.crashGpuProcess');

  async function open(path = 'blank.html', {before, spied = true} = {}) {
    const page = await browser.newPage({viewport: {width: 800, height: 600}});
    page.setDefaultTimeout(TIMEOUT_MS);
    const lines = [];
    const errors = [];
    page.on('console', (message) => lines.push(message.text()));
    page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
    if (process.env.VERBOSE) page.on('console', (message) => console.error(message.text()));
    await page.exposeFunction('crashGpuProcess', crash);
    if (spied) await page.addInitScript(spy);
    if (before) await page.addInitScript(before);
    await page.goto(`http://127.0.0.1:${server.address().port}/${path}`);
    return Object.assign(page, {lines, errors});
  }

  return {open, crash, session, close: () => Promise.all([browser.close(), server.close()])};
}

/** Calls a function that a module of the repository exports, in the page. */
export const call = (page, path, name, ...args) =>
  page.evaluate(
    async ([path, name, args]) => (await import(path))[name](...args),
    [path, name, args],
  );

export const until = (page, condition, argument) =>
  page.waitForFunction(condition, argument, {polling: 20});

export const untilEvents = (page, type, count) =>
  until(
    page,
    ([type, count]) => {
      const failure = type !== 'failed' && spied.events.find((event) => event.type === 'failed');
      if (failure) throw Error(failure.message);
      return spied.events.filter((event) => event.type === type).length >= count;
    },
    [type, count],
  );

/** What the screen shows of a canvas, and how many colours that has. */
export async function picture(page, selector = 'canvas') {
  const clip = await page.evaluate(
    (s) => document.querySelector(s).getBoundingClientRect().toJSON(),
    selector,
  );
  const {data} = PNG.sync.read(await page.screenshot({clip}));
  return {
    pixels: data,
    colours: new Set(new Uint32Array(data.buffer, data.byteOffset, data.length / 4)).size,
  };
}
