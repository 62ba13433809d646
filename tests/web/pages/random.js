// Runs a random program in C on the bridge, and so on whatever navigator.gpu is in this page.
import load from '/build/site/random.js';

const hooks = {yield: () => new Promise((resolve) => setTimeout(resolve))};
const module = await load(hooks);

/** Half of the losses are told to the layer, and half are left for it to notice. */
function lose(told, lines) {
  lines.push(`  -> late: the device is lost${told ? '' : ', unnoticed'}`);
  if (told) unlost.loseDevice();
  else spied.devices.at(-1).deref()?.destroy();
}

/** With `answers`, those of an earlier run to whether each call was rejected, it loses the device. */
export async function run(seed, answers) {
  const lines = [];
  const before = spied.events.length;
  let dice = seed;
  let open = false;
  const roll = (sides) => ((dice = (Math.imul(dice, 1664525) + 1013904223) >>> 0) % 65521) % sides;
  globalThis.unlost?.install({
    checkpointIntervalMs: [0, 2, 1e6][roll(3)],
    lossesInARow: 1000,
    lossesPerMinute: 1000,
    quiet: true,
  });

  hooks.knownAnswer = () => answers?.shift();
  hooks.say = (line) => {
    lines.push(line);
    open = line === 'The device is open' || (open && line !== 'The end');
    if (answers && open && (line === 'The final readback' || !roll(400))) lose(roll(2), lines);
  };
  await module._run_seed(seed);
  return {lines, events: spied.events.slice(before)};
}
