importScripts('/build/package/unlost.js');

import('./kit.js').then(async ({nextEvent, openKit}) => {
  const world = (await openKit()).simulation();
  world.step();
  postMessage('ready');
  await nextEvent('recovered');
  world.step();
  postMessage({found: await world.read(), expected: world.expected});
});
