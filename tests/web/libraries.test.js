// Unmodified libraries give the same results after three real crashes of the GPU process.
import assert from 'node:assert/strict';
import {after, test} from 'node:test';
import {call, launch, picture, until, untilEvents} from './harness.js';

const browser = await launch();
after(browser.close);

// In the page. The second crash comes once the new device has been given the replay.
function crashDuringNextRecovery() {
  spied.onDevice = (device) => {
    spied.onDevice = undefined;
    let crashed;
    spied.beforeMap = () =>
      (crashed ??= crashGpuProcess()
        .then(() => device.lost)
        .then(() => {
          spied.beforeMap = undefined;
        }));
  };
}

async function run(library, disturb) {
  const page = await browser.open(disturb ? 'blank.html' : 'blank.html?bare');
  const path = `/tests/web/pages/${library}.js`;
  const steps = (count) =>
    page.evaluate(
      async ([path, count]) => {
        const {step} = await import(path);
        for (globalThis.taken ??= 0; count--;) {
          await new Promise(requestAnimationFrame);
          await step(globalThis.taken++);
        }
      },
      [path, count],
    );

  for (let round = 1; round <= 2; round++) {
    await steps(6);
    await disturb?.(page, round);
    await steps(3);
    if (disturb) await untilEvents(page, 'recovered', round);
  }
  await steps(1);
  const earlier = {data: await call(page, path, 'read'), ...(await picture(page))};
  await steps(1);
  const outcome = {data: await call(page, path, 'read'), ...(await picture(page))};
  assert.notDeepEqual(outcome, earlier, 'a step changes nothing');
  assert.deepEqual(page.errors, []);
  if (disturb) {
    assert.equal(await page.evaluate(() => spied.crashes), 3);
    assert.deepEqual(await page.evaluate(() => spied.events.map(({type}) => type)), [
      'lost',
      'recovered',
      'lost',
      'recovered',
    ]);
  }
  await page.close();
  return outcome;
}

for (const library of ['three', 'babylon-lite', 'playcanvas', 'onnx']) {
  test(`${library} outlives three crashes, one of them during a recovery`, async () => {
    const expected = await run(library);
    if (library !== 'onnx') assert(expected.colours > 30, 'the picture is blank');
    if (library !== 'babylon-lite') assert(new Set(expected.data).size > 30, 'the data is blank');
    const found = await run(library, async (page, round) => {
      if (round === 2) await page.evaluate(crashDuringNextRecovery);
      await browser.crash();
      if (round === 2) await until(page, () => spied.crashes >= 2);
    });
    assert.deepEqual(found.data, expected.data);
    assert(found.pixels.equals(expected.pixels), 'the picture differs');
  });
}
