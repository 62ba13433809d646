// The package, as a user gets it.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {mkdtempSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {test} from 'node:test';
import {pathToFileURL} from 'node:url';
import {gzipSync} from 'node:zlib';
import {BUILD, ROOT, launch, until} from './harness.js';

const {version} = JSON.parse(readFileSync(join(ROOT, 'package.json')));

const PROJECT = {
  'package.json': '{"private": true, "type": "module"}',
  'index.html':
    '<!doctype html><link rel="icon" href="data:,"><script type="module" src="main.ts"></script>',
  'tsconfig.json': JSON.stringify({
    compilerOptions: {
      strict: true,
      noEmit: true,
      target: 'es2022',
      module: 'esnext',
      moduleResolution: 'bundler',
      typeRoots: [join(ROOT, 'node_modules')],
      types: ['@webgpu/types'],
    },
  }),
  'main.ts': `
    import 'unlost/auto';
    import {getCounters, install} from 'unlost';

    install({quiet: true});
    const device = await (await navigator.gpu.requestAdapter())!.requestDevice();
    const buffer = device.createBuffer({size: 4, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST});
    device.queue.writeBuffer(buffer, 0, Uint32Array.of(1234));
    addEventListener('unlost:recovered', async ({detail}) => {
      await buffer.mapAsync(GPUMapMode.READ);
      document.title = \`\${new Uint32Array(buffer.getMappedRange())} \${getCounters(detail.device!).recoveries}\`;
    });
    document.title = 'ready';`,
};

async function worksInVite(t, source) {
  const cwd = mkdtempSync(join(tmpdir(), 'unlost-'));
  t.after(() => rmSync(cwd, {recursive: true}));
  const run = (...command) => execFileSync(command[0], command.slice(1), {cwd, encoding: 'utf8'});
  for (const [name, text] of Object.entries(PROJECT)) writeFileSync(join(cwd, name), text);
  run('npm', 'install', '--no-audit', '--no-fund', source);
  run(join(ROOT, 'node_modules/.bin/tsc'));
  run(join(ROOT, 'node_modules/.bin/vite'), 'build');
  // As a framework that renders on the server would.
  run(process.execPath, '--input-type=module', '--eval', 'import "unlost/auto"');

  const browser = await launch({root: join(cwd, 'dist')});
  t.after(browser.close);
  const page = await browser.open('index.html');
  await until(page, () => document.title === 'ready');
  await browser.crash();
  await until(page, () => document.title !== 'ready');
  assert.equal(await page.title(), '1234 1');
  assert(!page.lines.some((line) => line.includes('unlost')), 'it was not quiet');
}

test('the script is under 150 KB gzipped', (t) => {
  const {length} = gzipSync(readFileSync(join(BUILD, 'package/unlost.js')), {level: 9});
  t.diagnostic(`${length} bytes`);
  assert(length < 150000);
});

test('the tarball works in a Vite project', (t) =>
  worksInVite(t, join(BUILD, `unlost-${version}.tgz`)));

test(
  'so does a git URL, which builds the last commit',
  {skip: !process.env.UNLOST_TEST_SLOW},
  (t) => worksInVite(t, `git+${pathToFileURL(ROOT)}`),
);
