// The facade behaves as the browser's WebGPU does, before a crash and after one.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {TIMEOUT_MS, call, launch} from './harness.js';

const CHECKS = '/tests/web/pages/behaviour/index.js';
const answersOf = (page) => call(page, CHECKS, 'answers');

test('the facade answers as the browser does', {timeout: 2 * TIMEOUT_MS}, async (t) => {
  const browser = await launch();
  t.after(browser.close);
  const bare = await browser.open('blank.html?bare');
  const expected = await answersOf(bare);
  await bare.close();
  if (process.env.VERBOSE)
    console.error(JSON.stringify({...expected, classes: null, images: null, writes: null}));
  assert(
    expected.images.video[0].some(Boolean) && expected.videoTextures[1].some(Boolean),
    'the images are blank',
  );
  assert.deepEqual(expected.dynamicOffsetsAndImmediates, [1, 2, 3]);

  const page = await browser.open();
  for (const when of ['before a crash', 'after a crash']) {
    const found = await answersOf(page);
    for (const name of Object.keys(expected))
      await t.test(`${name}, ${when}`, () => assert.deepEqual(found[name], expected[name]));
    assert.deepEqual(page.errors, []);
    if (when === 'after a crash') break;
    await browser.crash();
    await call(page, CHECKS, 'recovery');
  }
});
