// What a page can count on when its device is lost, and the package's own functions.
import assert from 'node:assert/strict';
import {after, test} from 'node:test';
import {TIMEOUT_MS, call, launch, picture, untilEvents} from './harness.js';

const MIB = 1 << 20;
const browser = await launch();
after(browser.close);

const play = (page, name, ...args) => call(page, '/tests/web/pages/recovery.js', name, ...args);

/** Runs `body` on a fresh page. */
function scenario(title, body, path) {
  test(title, {timeout: TIMEOUT_MS}, async (t) => {
    const page = await browser.open(path);
    t.after(() => page.close());
    await body(page);
    assert.deepEqual(page.errors, []);
  });
}

function assertRight({found, expected}) {
  assert.deepEqual(found, expected);
  assert(Object.values(expected).flat().some(Boolean));
}

scenario('the page hears of a loss, and device.lost only of a destroy', async (page) => {
  const {found, expected, ...facts} = await play(page, 'events');
  assertRight({found, expected});
  assert.deepEqual(facts, {
    ended: false,
    same: true,
    losses: 1,
    recoveries: 1,
    reason: 'destroyed',
    states: ['running', 'lost', 'running', 'destroyed'],
  });
});

scenario('a failed recovery resolves device.lost with its cause', async (page) => {
  const {message, ...facts} = await play(page, 'failure');
  assert.match(message, /2 attempts.*refused for the test/);
  assert.deepEqual(facts, {
    reason: 'unknown',
    map: 'AbortError',
    state: 'failed',
    events: ['lost', 'failed'],
  });
});

scenario('requests that span a crash get their true answers', async (page) => {
  const right = [true, 'GPUPipelineError', 1, 'GPUValidationError', 'done'];
  assert.deepEqual(await play(page, 'workInFlight'), {answers: [right, right, right], copied: 77});
});

scenario('a pipeline that a crash refuses is compiled again', async (page) => {
  assert.deepEqual(await play(page, 'pipelineInFlight'), [8]);
});

scenario('images come back after their sources are gone', async (page) => {
  await page.evaluate(() => unlost.install({checkpointIntervalMs: 1e6}));
  const outcome = await play(page, 'images');
  assert.equal(outcome.checkpoints, 0);
  assertRight(outcome);
});

scenario('images from before a crash do not crash the tab', async (page) => {
  assertRight(await play(page, 'imagesFromBeforeTheCrash'));
});

scenario('a video frame that died is no matter for a canvas', async (page) => {
  assert.equal(await play(page, 'videoFrameThatDied', 'canvas'), 'recovered');
});

scenario('a video frame that died is named if a texture needs it', async (page) => {
  assert.match(
    await play(page, 'videoFrameThatDied', 'texture'),
    /'kept' depends on contents that were not kept/,
  );
});

/** The screen follows the canvas a moment later. */
async function untilShown(page, {pixels, colours}) {
  assert(colours > 1000);
  while (!(await picture(page)).pixels.equals(pixels)) assert.deepEqual(page.errors, []);
}

async function drawn(page) {
  await play(page, 'drawOnce');
  for (;;) {
    const shown = await picture(page);
    if (shown.colours > 1) return shown;
  }
}

scenario('a canvas that is drawn on demand shows its last frame again', async (page) => {
  // With no picture of the idle canvas, only the replay can do it.
  await page.evaluate(() => {
    unlost.install({checkpointIntervalMs: 1e6});
    HTMLCanvasElement.prototype.toBlob = () => {};
  });
  const before = await drawn(page);
  for (const count of [1, 2]) {
    await browser.crash();
    await untilEvents(page, 'recovered', count);
    await untilShown(page, before);
  }
});

scenario('so does one whose frame is older than the last checkpoint', async (page) => {
  await page.evaluate(async () => {
    const scenes = await import('/tests/web/pages/recovery.js');
    await scenes.drawOnce();
    await scenes.outgrowTheFrame();
  });
  const before = await picture(page);
  await browser.crash();
  await untilEvents(page, 'recovered', 1);
  await untilShown(page, before);
});

scenario('a frame that was drawn while the device was away is shown', async (page) => {
  const bare = await browser.open('blank.html?bare');
  const first = await drawn(bare);
  await play(bare, 'drawOnce');
  let second;
  do second = await picture(bare);
  while (second.pixels.equals(first.pixels));
  await bare.close();
  await drawn(page);
  await play(page, 'drawWhileAway');
  await untilShown(page, second);
});

scenario('a simulation is held back while the GPU is withheld', async (page) => {
  assertRight(await play(page, 'longBlock'));
});

scenario('large data stays outside the heap', async (page) => {
  const mebibytes = process.env.UNLOST_TEST_SLOW ? 2048 : 512;
  const {found, savedBytes, heapBytes} = await play(page, 'largeData', mebibytes);
  assert.deepEqual(
    found,
    Array.from({length: (3 * mebibytes) / 128}, (_, i) => 1 + Math.floor(i / 3)),
  );
  assert(savedBytes >= mebibytes * MIB);
  assert(heapBytes < 128 * MIB, `the heap has ${heapBytes} bytes`);
});

scenario('so does a large checkpoint', async (page) => {
  const {heapBytes, ...outcome} = await play(page, 'largeCheckpoint');
  assertRight(outcome);
  assert(heapBytes < 96 * MIB, `the heap has ${heapBytes} bytes`);
});

scenario('past the budget the page is told once, and runs on', async (page) => {
  const {told, end, ...facts} = await play(page, 'pastTheBudget');
  assert.match(told, /memoryBytes/);
  assert.match(end, /memoryBytes/);
  assert.deepEqual(facts, {found: [0x01010101], events: ['unprotected', 'lost', 'failed']});
});

scenario('transient contents are not kept', async (page) => {
  assert.deepEqual(await play(page, 'retention'), {savedBytes: MIB, found: [0x01010101]});
});

scenario("an unprotected device is the browser's own", async (page) => {
  assert.deepEqual(await play(page, 'unprotectedDevice'), [
    true,
    true,
    'unprotected',
    true,
    null,
    'unknown',
  ]);
});

scenario('bad arguments are named', async (page) => {
  const messages = await play(page, 'misuse');
  [
    /no option 'quite'/,
    /'deadlineMs' must be a whole number/,
    /'lossesInARow'.* from 1/,
    /not a device/,
    /not a buffer/,
  ].forEach((pattern, i) => assert.match(messages[i], pattern));
});

scenario('ten thousand frames leave memory flat', async (page) => {
  const {samples, ...outcome} = await play(page, 'manyFrames', 10000);
  assertRight(outcome);
  const [early, last] = [samples[2], samples.at(-1)];
  assert(last.heapBytes <= 1.5 * early.heapBytes, JSON.stringify(samples));
  assert(last.scriptBytes <= early.scriptBytes + MIB, JSON.stringify(samples));
  assert(last.savedBytes + last.journalBytes < MIB / 4, JSON.stringify(samples));
});

scenario('a device that the page drops is freed', async (page) => {
  assert.equal(await play(page, 'droppedDevice'), 'destroyed');
});

scenario(
  'a worker recovers',
  async (page) => {
    assertRight(await play(page, 'inWorker'));
  },
  'blank.html?bare',
);

const policy = (text) => `blank.html?policy=${encodeURIComponent(text)}`;

scenario(
  'it needs no eval',
  async (page) => {
    assertRight(await play(page, 'events'));
  },
  policy("default-src 'self' 'wasm-unsafe-eval'"),
);

scenario(
  'where WebAssembly is forbidden, the page is told and runs unprotected',
  async (page) => {
    const state = await page.evaluate(async () =>
      unlost.getState(await (await navigator.gpu.requestAdapter()).requestDevice()),
    );
    assert.equal(state, 'unprotected');
    await untilEvents(page, 'unprotected', 1);
  },
  policy("default-src 'self'"),
);

test(
  "a simulation outlasts Chromium's own block",
  {skip: !process.env.UNLOST_TEST_SLOW},
  async (t) => {
    const blocking = await launch({blocks: true});
    t.after(blocking.close);
    const {longestMs, ...outcome} = await play(await blocking.open(), 'realBlock');
    assertRight(outcome);
    assert(longestMs > 60000, 'there was no block');
  },
);

test('it does nothing where there is no WebGPU', async () => {
  const page = await browser.open('blank.html', {
    spied: false,
    before: () => {
      for (const name of Object.getOwnPropertyNames(globalThis))
        if (name.startsWith('GPU')) delete globalThis[name];
      delete Navigator.prototype.gpu;
    },
  });
  assert.deepEqual(
    await page.evaluate(async () => [
      'GPUDevice' in globalThis,
      /native code/.test(requestAnimationFrame),
      await unlost.requestUnprotectedAdapter(),
    ]),
    [false, true, null],
  );
  assert.deepEqual(page.errors, []);
});
