// The page of `make web`.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {TIMEOUT_MS, launch, picture, until} from './harness.js';

const PROTECTED = 'iframe[src^=protected]';

test('the button ends one galaxy, and the other turns on', {timeout: TIMEOUT_MS}, async (t) => {
  const browser = await launch();
  t.after(browser.close);
  const page = await browser.open('build/site/index.html', {spied: false});
  const statuses = (...patterns) =>
    until(
      page,
      (sources) =>
        [...document.querySelectorAll('output')].every(({textContent}, i) =>
          RegExp(sources[i]).test(textContent),
        ),
      patterns,
    );
  async function nextPicture(last) {
    for (;;) {
      const shown = await picture(page, PROTECTED);
      if (shown.colours > 200 && !last?.pixels.equals(shown.pixels)) return shown;
    }
  }

  await statuses('Running', 'Running');
  await nextPicture();
  await page.getByText('Lose both devices').dispatchEvent('click');
  await statuses('The device is lost, and', 'Recovery 1 took');
  await nextPicture(await nextPicture());
  assert.deepEqual(page.errors, []);
});
