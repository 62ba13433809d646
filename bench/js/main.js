// usage: node main.js [--rounds N] [ROW...]
//
// Times pages in Chromium with the package and bare, turn by turn. docs/javascript.md has the method.
import {parseArgs} from 'node:util';
import {launch, untilEvents} from '../../tests/web/harness.js';

const {values, positionals} = parseArgs({
  options: {rounds: {type: 'string', default: '10'}},
  allowPositionals: true,
});
const rounds = Number(values.rounds);
const browser = await launch();

const mean = (numbers) => numbers.reduce((a, b) => a + b) / numbers.length;

const steps = (page, name, count) =>
  page.evaluate(
    async ([name, count]) => {
      const {step, finish} = await import(`/bench/js/pages/${name}.js`);
      while (count--) await step();
      await finish();
    },
    [name, count],
  );

async function open(name, bare, warmUp) {
  const page = await browser.open(`blank.html${bare ? '?bare' : ''}`, {spied: false});
  const tools = await page.context().newCDPSession(page);
  await tools.send('Performance.enable');
  await steps(page, name, warmUp);
  async function clocks() {
    const {metrics} = await tools.send('Performance.getMetrics');
    return {
      cpu: 1000 * metrics.find((it) => it.name === 'ProcessTime').value,
      wall: performance.now(),
    };
  }
  return {page, clocks, cpu: [], wall: []};
}

function print(row, clock, bare, ours) {
  const cells = [
    mean(bare).toFixed(2),
    mean(ours).toFixed(2),
    `${(mean(ours) / mean(bare)).toFixed(2)}x`,
    `${Math.max(...ours.map((time, i) => time / bare[i])).toFixed(2)}x`,
  ];
  console.log(`| ${row} | ${clock} | ${cells.join(' | ')} |`);
}

async function timeSteps(name, count) {
  const sides = [await open(name, true, 5 * count), await open(name, false, 5 * count)];
  for (let round = 0; round < rounds; round++) {
    for (const side of round % 2 ? sides.toReversed() : sides) {
      const before = await side.clocks();
      await steps(side.page, name, count);
      const after = await side.clocks();
      for (const clock of ['cpu', 'wall']) side[clock].push((after[clock] - before[clock]) / count);
    }
  }
  for (const clock of ['cpu', 'wall']) print(name, clock, ...sides.map((side) => side[clock]));
  for (const {page} of sides) await page.close();
}

/** From the crash to a finished frame: by a recovery, or by a reload as soon as the loss is known. */
async function timeCrash(name) {
  const times = {bare: [], ours: []};
  for (let round = 0; round < Math.ceil(rounds / 2); round++) {
    for (const [side, found] of Object.entries(times)) {
      const page = await browser.open(`blank.html${side === 'bare' ? '?bare' : ''}`);
      await steps(page, name, 20);
      const start = performance.now();
      await browser.crash();
      if (side === 'bare') {
        await page.evaluate(() => spied.devices[0].deref().lost.then(() => {}));
        await page.reload();
      } else {
        await untilEvents(page, 'recovered', 1);
      }
      await steps(page, name, 1);
      found.push(performance.now() - start);
      await page.close();
    }
  }
  print(`${name}, after a crash`, 'wall', times.bare, times.ours);
}

const ROWS = {
  crowd: () => timeSteps('crowd', 30),
  inference: () => timeSteps('inference', 30),
  write: () => timeSteps('write', 100),
  read: () => timeSteps('read', 100),
  'crowd-crash': () => timeCrash('crowd'),
  'inference-crash': () => timeCrash('inference'),
};

try {
  console.log(
    '| Row | Clock | Bare, ms | With unlost, ms | Mean | Worst round |\n| --- | --- | --- | --- | --- | --- |',
  );
  for (const name of positionals.length ? positionals : Object.keys(ROWS)) {
    if (!ROWS[name]) throw Error(`There is no row '${name}', only ${Object.keys(ROWS).join(', ')}`);
    await ROWS[name]();
  }
} finally {
  await browser.close();
}
