// usage: node main.js [--rounds N] [--round-ms MS] [ROW...]
//
// Times pages in Chromium with the package and bare, turn by turn. A ROW is a name or its beginning.
// docs/javascript.md has the method.
import {deepStrictEqual} from 'node:assert';
import {globSync, readFileSync} from 'node:fs';
import {parseArgs} from 'node:util';
import {call, launch, untilEvents} from '../../tests/web/harness.js';

/** Each with its size and a larger one. The weights are a tenth of those that C gets on hardware. */
const LOOPS = {
  writes: [1000, 10000],
  answer: [1 << 16, 10 << 16],
  maps: [100, 1000],
  scattered: [100, 1000],
  'video-out': [1080, 8192],
  'video-in': [1080, 8192],
  belt: [16, 160],
  atlas: [20, 64],
  table: [12, 120],
  layers: [500, 5000],
  meshes: [1000, 10000],
  weights: [1, 4],
  decoder: [1, 4],
  racing: [1 << 16, 10 << 16],
};
const WARM_UP_ROUNDS = 3;

const {values, positionals} = parseArgs({
  options: {rounds: {type: 'string', default: '6'}, 'round-ms': {type: 'string', default: '500'}},
  allowPositionals: true,
});
const [rounds, roundMs] = [Number(values.rounds), Number(values['round-ms'])];

const sum = (numbers) => numbers.reduce((a, b) => a + b);
const mean = (numbers) => sum(numbers) / numbers.length;
const pathOf = (name) => `/bench/js/pages/${name}.js`;

/** Takes `count` steps, or as many as fill `ms`, and returns their number. */
const steps = (page, name, {count = Infinity, ms = Infinity}) =>
  page.evaluate(
    async ([path, count, ms]) => {
      const {step, finish} = await import(path);
      let done = 0;
      for (const end = performance.now() + ms; done < count && performance.now() < end; done++)
        await step();
      await finish?.();
      return done;
    },
    [pathOf(name), count, ms],
  );

/** The CPU time of all pages' threads, of which one page runs. Chromium's own figure has 10 ms steps. */
async function clocks() {
  const {processInfo} = await browser.session.send('SystemInfo.getProcessInfo');
  const threads = processInfo.flatMap(({type, id}) =>
    type === 'renderer' ? globSync(`/proc/${id}/task/*/schedstat`) : [],
  );
  const cpu = new Map(threads.map((path) => [path, parseInt(readFileSync(path, 'utf8')) / 1e6]));
  return {cpu, wall: performance.now()};
}

async function open(name, bare, args) {
  const page = await browser.open(`blank.html${bare ? '?bare' : ''}`, {spied: false});
  if (args.length) await call(page, pathOf(name), 'prepare', ...args);
  return {page, cpu: [], wall: []};
}

const compare = (bare, ours) => [
  +mean(bare).toPrecision(3),
  `${(mean(ours) / mean(bare)).toFixed(2)}x`,
  `${Math.max(...ours.map((time, i) => time / bare[i])).toFixed(2)}x`,
];

async function timeSteps(name, ...args) {
  const [bare, ours] = [await open(name, true, args), await open(name, false, args)];
  await steps(ours.page, name, {count: 2});
  const warmUp = await steps(ours.page, name, {ms: WARM_UP_ROUNDS * roundMs});
  await steps(bare.page, name, {count: 2 + warmUp});
  const count = Math.ceil(warmUp / WARM_UP_ROUNDS);
  for (let round = 0; round < rounds; round++) {
    for (const side of round % 2 ? [ours, bare] : [bare, ours]) {
      const before = await clocks();
      await steps(side.page, name, {count});
      const after = await clocks();
      side.wall.push((after.wall - before.wall) / count);
      side.cpu.push(sum([...after.cpu].map(([it, ms]) => ms - (before.cpu.get(it) ?? 0))) / count);
    }
  }
  const output = ({page}) => call(page, pathOf(name), 'output');
  deepStrictEqual(await output(ours), await output(bare), 'The output differs from the bare run');
  for (const {page} of [bare, ours]) await page.close();
  return [...compare(bare.cpu, ours.cpu), ...compare(bare.wall, ours.wall)];
}

/** From the crash to a finished frame: by a recovery, or by a reload as soon as the loss is known. */
async function timeCrash(name) {
  const times = {bare: [], ours: []};
  for (let round = 0; round < Math.ceil(rounds / 2); round++) {
    for (const [side, found] of Object.entries(times)) {
      const page = await browser.open(`blank.html${side === 'bare' ? '?bare' : ''}`);
      await steps(page, name, {count: 20});
      const start = performance.now();
      await browser.crash();
      if (side === 'bare') {
        await page.evaluate(() => spied.devices[0].deref().lost.then(() => {}));
        await page.reload();
      } else {
        await untilEvents(page, 'recovered', 1);
      }
      await steps(page, name, {count: 1});
      found.push(performance.now() - start);
      await page.close();
    }
  }
  return ['', '', '', ...compare(times.bare, times.ours)];
}

const ROWS = [
  ...['loop', 'large'].flatMap((prefix, i) =>
    Object.entries(LOOPS).map(([kind, sizes]) => [
      `${prefix}-${kind}`,
      () => timeSteps('loops', kind, sizes[i]),
    ]),
  ),
  ...['crowd', 'inference'].map((name) => [name, () => timeSteps(name)]),
  ...['crowd', 'inference'].map((name) => [`crash-${name}`, () => timeCrash(name)]),
];

const chosen = (positionals.length ? positionals : ['']).flatMap((start) => {
  const rows = ROWS.filter(([name]) => name.startsWith(start));
  if (!rows.length) throw Error(`No row starts with '${start}': ${ROWS.map(([name]) => name)}`);
  return rows;
});
const browser = await launch();
const print = (cells) => console.log(`| ${cells.join(' | ')} |`);
try {
  print(['Row', 'Bare CPU, ms', 'CPU', 'Worst round', 'Bare wall, ms', 'Wall', 'Worst round']);
  for (const [name, measure] of chosen) print([name, ...(await measure())]);
} finally {
  await browser.close();
}
