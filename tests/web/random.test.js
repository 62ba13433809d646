// The random programs of tests/random see the same through the package as in the bare browser, with
// losses and without. UNLOST_TEST_SEEDS=FIRST-LAST chooses them.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {TIMEOUT_MS, call, launch} from './harness.js';

const [first, last] = (process.env.UNLOST_TEST_SEEDS ?? '1-8').split('-').map(Number);

const run = (page, ...args) => call(page, '/tests/web/pages/random.js', 'run', ...args);

/** Errors and refusals come at no fixed point among the calls. */
const isLate = (line) => /-> late|callbacks of rejected maps/.test(line);
const count = (lines, pattern) => lines.filter((line) => pattern.test(line)).length;

function assertSame(found, expected) {
  const [ours, theirs] = [found, expected].map((lines) => lines.filter((line) => !isLate(line)));
  const at = theirs.findIndex((line, i) => line !== ours[i]);
  if (at >= 0)
    assert.deepEqual(...[ours, theirs].map((lines) => lines.slice(Math.max(at - 12, 0), at + 2)));
}

test('random programs', async (t) => {
  const browser = await launch();
  t.after(browser.close);
  const [bare, page] = [await browser.open('blank.html?bare'), await browser.open()];
  const totals = {reads: 0, blank: 0, rejected: 0, recoveries: 0};

  for (let seed = first; seed <= last; seed++) {
    await t.test(`seed ${seed}`, {timeout: TIMEOUT_MS}, async () => {
      const {lines} = await run(bare, seed);
      const unbroken = await run(page, seed);
      assertSame(unbroken.lines, lines);
      assert.deepEqual(
        ...[unbroken.lines, lines].map((it) => it.filter((line) => /late: scope/.test(line))),
      );

      const answers = lines
        .flatMap((line) => line.match(/-> rejected: (\d)/)?.[1] ?? [])
        .map(Number);
      const broken = await run(page, seed, answers);
      assert.deepEqual(
        broken.events.filter(({type}) => /failed|unprotected/.test(type)),
        [],
      );
      assertSame(broken.lines, lines);
      const recoveries = broken.events.filter(({type}) => type === 'recovered').length;
      assert(recoveries > 0);
      assert.equal(count(lines, /CONTRADICTS/), 0);
      assert.deepEqual([...bare.errors, ...page.errors], []);

      totals.reads += count(lines, /-> read/);
      totals.blank += count(lines, /-> read.*00000000$/);
      totals.rejected += count(lines, /-> rejected: 1/);
      totals.recoveries += recoveries;
    });
  }
  t.diagnostic(JSON.stringify(totals));
  assert(totals.blank < totals.reads / 2, 'most reads were blank');
});
