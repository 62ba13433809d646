// Writes an ONNX model: layers of tanh(state * weights), whose result is the next state.

/** Protobuf, from an object whose keys are field numbers. An array repeats its field. */
function encode(fields) {
  const parts = [];
  const number = (value) => {
    for (; value > 127; value >>>= 7) parts.push(Uint8Array.of((value & 127) | 128));
    parts.push(Uint8Array.of(value));
  };
  for (const [key, values] of Object.entries(fields)) {
    for (const value of Array.isArray(values) ? values : [values]) {
      number(key * 8 + (typeof value === 'number' ? 0 : 2));
      if (typeof value === 'number') {
        number(value);
        continue;
      }
      const bytes =
        typeof value === 'string'
          ? new TextEncoder().encode(value)
          : value instanceof Uint8Array
            ? value
            : encode(value);
      number(bytes.length);
      parts.push(bytes);
    }
  }
  const whole = new Uint8Array(parts.reduce((sum, {length}) => sum + length, 0));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}

export function makeModel(width, layers) {
  const FLOAT = 1;
  const numbers = Array.from({length: layers}, (_, i) => i);
  const state = (i) => ({1: `state${i}`, 2: {1: {1: FLOAT, 2: {1: [{1: 1}, {1: width}]}}}});
  const weights = (layer) =>
    new Uint8Array(
      Float32Array.from(
        {length: width * width},
        (_, i) => (Math.sin(((i * i) % 977) + layer) * 3) / Math.sqrt(width),
      ).buffer,
    );
  const graph = {
    1: numbers.flatMap((i) => [
      {1: [`state${i}`, `weights${i}`], 2: `sum${i}`, 4: 'MatMul'},
      {1: `sum${i}`, 2: `state${i + 1}`, 4: 'Tanh'},
    ]),
    2: 'layers',
    5: numbers.map((i) => ({1: [width, width], 2: FLOAT, 8: `weights${i}`, 9: weights(i)})),
    11: state(0),
    12: state(layers),
  };
  return encode({1: 8, 7: graph, 8: {2: 17}});
}
