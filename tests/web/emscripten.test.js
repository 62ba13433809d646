// C programs that Emscripten links with the layer, on the bridge or on emdawnwebgpu.
import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import {test} from 'node:test';
import {setTimeout as sleep} from 'node:timers/promises';
import {gzipSync} from 'node:zlib';
import {BUILD, TIMEOUT_MS, launch as launchBrowser, picture} from './harness.js';

const FRAMES = 16;

async function launch(t, options) {
  const browser = await launchBrowser(options);
  t.after(browser.close);
  return {browser, crash: browser.crash};
}

// In the page: logs unlost's events, and lets the program have only the frames that the test allows.
function instrument() {
  window.times = {};
  for (const type of ['unlost:lost', 'unlost:recovered', 'unlost:failed'])
    addEventListener(type, () => {
      window.times[type] = performance.now();
      console.log(type);
    });
  addEventListener('DOMContentLoaded', () =>
    new MutationObserver(([{target}]) => {
      if (!target.hidden) window.times.alert = performance.now();
    }).observe(document.querySelector('[role=alert]') ?? document, {attributes: true}),
  );
  // A corner of the picture is enough, and the whole takes a software GPU seconds.
  addEventListener('DOMContentLoaded', () =>
    Object.assign(document.querySelector('canvas'), {width: 320, height: 180}),
  );
  const request = requestAnimationFrame;
  let waiting;
  window.requestAnimationFrame = (callback) => {
    waiting = callback;
  };
  window.allowFrames = async (count) => {
    while (count > 0) {
      await new Promise((done) =>
        request((time) => {
          count -= !!waiting;
          waiting?.(time);
          done();
        }),
      );
    }
    console.log('drawn');
  };
}

async function open(browser, path) {
  const page = await browser.open(`build/site/${path}`, {before: instrument, spied: false});
  const {lines} = page;
  const count = (pattern) => lines.filter((line) => pattern.test(line)).length;
  async function hear(pattern, times = 1, timeout = TIMEOUT_MS) {
    for (const end = Date.now() + timeout; count(pattern) < times; await sleep(20))
      assert(
        Date.now() < end && !count(/^failed/) && !page.errors.length,
        `no ${pattern} in:\n${[...lines, ...page.errors].join('\n')}`,
      );
    assert(!count(/^failed/), lines.join('\n'));
    return lines.findLast((line) => pattern.test(line));
  }
  async function frames(number) {
    const earlier = count(/^drawn/);
    await page.evaluate((n) => void allowFrames(n), number);
    await hear(/^drawn/, earlier + 1);
  }
  return {page, lines, count, hear, frames};
}

const openCoral = (browser, program = 'coral') => open(browser, `${program}.html?frames=${FRAMES}`);

async function outcomeOf({page, hear, frames}) {
  const checksum = await hear(/checksum/);
  await frames(2);
  const {pixels, colours} = await picture(page);
  await page.close();
  assert(colours > 1000, 'the canvas shows no coral');
  return {checksum, pixels};
}

let unbroken;
async function assertSameAsUnbroken(browser, run) {
  const outcome = await outcomeOf(run);
  if (!unbroken) {
    const bare = await openCoral(browser, 'bare');
    await bare.frames(FRAMES);
    unbroken = await outcomeOf(bare);
  }
  assert.equal(outcome.checksum, unbroken.checksum);
  assert(outcome.pixels.equals(unbroken.pixels), 'the canvas differs from that of an unbroken run');
}

test('the coral outlives three crashes of the GPU process, and its button', async (t) => {
  const {browser, crash} = await launch(t);
  const run = await openCoral(browser);
  for (let crashes = 1; crashes <= 3; crashes++) {
    await run.frames(3);
    await crash();
    await run.frames(1);
    await run.hear(/unlost:recovered/, crashes);
  }
  await run.page.getByText('Lose the device').dispatchEvent('click');
  await run.frames(FRAMES - 12);
  await run.hear(/unlost:recovered/, 4);
  assert.equal(run.count(/unlost:lost/), 4);
  assert(await run.page.getByRole('alert').isHidden());
  await assertSameAsUnbroken(browser, run);
});

test('without the layer, one crash is the end of it', async (t) => {
  const {browser, crash} = await launch(t);
  const run = await openCoral(browser, 'bare');
  await run.frames(1);
  await crash();
  await run.frames(FRAMES);
  await run.hear(/cannot read the cells/);
});

async function provokeBlock(run, crash) {
  await run.frames(2);
  await crash();
  await run.hear(/unlost:recovered/);
  await run.frames(2);
  await crash();
  await run.hear(/unlost:lost/, 2);
}

test('while Chromium blocks the GPU, the page says so after ten seconds', async (t) => {
  const {browser, crash} = await launch(t, {blocks: true});
  const run = await openCoral(browser);
  await provokeBlock(run, crash);
  await run.frames(FRAMES);
  while (await run.page.getByRole('button', {name: 'Reload'}).isHidden()) {
    assert.equal(run.count(/unlost:recovered|unlost:failed/), 1);
    await sleep(100);
  }
  assert.match(await run.page.getByRole('alert').textContent(), /Waiting for a new one/);
  assert((await run.page.evaluate(() => window.times.alert - window.times['unlost:lost'])) > 9000);

  await t.test(
    'and it recovers when the block ends',
    {skip: !process.env.UNLOST_TEST_SLOW},
    async () => {
      await run.hear(/unlost:recovered/, 2, 180000);
      assert(await run.page.getByRole('alert').isHidden());
      await assertSameAsUnbroken(browser, run);
    },
  );
});

test('a failed recovery is shown at once', async (t) => {
  const {browser} = await launch(t);
  const run = await openCoral(browser);
  await run.frames(1);
  await run.page.evaluate(() => {
    GPUQueue.prototype.submit = () => {};
    Module._lose_device();
  });
  await run.hear(/unlost:failed/);
  assert.match(
    await run.page.getByRole('alert').textContent(),
    /lost for good: .*3 times in a row/,
  );
});

test('promises', async (t) => {
  const {browser} = await launch(t);
  const source = readFileSync(join(import.meta.dirname, 'emscripten/promises.c'), 'utf8');
  const scenarios = [...source.matchAll(/^ {4}\{"([a-z-]+)",/gm)].map((match) => match[1]);
  assert(scenarios.includes('after-main'));
  for (const name of scenarios) {
    await t.test(name, async () => {
      const run = await open(browser, `promises.html#${name}`);
      await run.hear(/^passed/);
      await run.hear(/^exited/);
      assert.equal(run.count(/^mapped/), +(name === 'after-main'));
      await run.page.close();
    });
  }
});

test('the layer adds under 80 KB to a gzipped .wasm', (t) => {
  const weigh = (name) => gzipSync(readFileSync(join(BUILD, 'site', name)), {level: 9}).length;
  const added = weigh('coral.wasm') - weigh('bare.wasm');
  t.diagnostic(`${added} bytes`);
  assert(added < 80000);
});
