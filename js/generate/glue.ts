// The C on both sides of the layer. It turns 64-bit integers into doubles and back, with -1 for all
// ones, since a BigInt for each would cost more than the call.
import type {CFunction, Field, Header} from './header.ts';

const isWide = (header: Header, {type, pointer}: Field): boolean =>
  !pointer && (header.isWide(type) || type === 'Future');
const isByValue = (header: Header, {type, pointer}: Field): boolean =>
  !pointer && header.structs.has(type);
const list = (items: string[]): string => items.join(', ') || 'void';

function scriptType(header: Header, field: Field): string {
  if (isWide(header, field)) return 'double';
  return isByValue(header, field) ? `${field.declared} const *` : field.declared;
}

function imported(header: Header, {name, result, params}: CFunction): string {
  const passed = params.map((it) => {
    if (isWide(header, it)) return `${it.name} == UINT64_MAX ? -1.0 : (double)${it.name}`;
    return isByValue(header, it) ? `&${it.name}` : it.name;
  });
  let value = `js_${name}(${passed.join(', ')})`;
  if (isWide(header, result)) value = `(uint64_t)${value}`;
  if (result.type === 'Future') value = `(WGPUFuture){${value}}`;
  return `__attribute__((import_module("env"), import_name("js_${name}")))
${scriptType(header, result)} js_${name}(${list(params.map((it) => scriptType(header, it)))});
${result.declared} wgpu${name}(${list(params.map((it) => `${it.declared} ${it.name}`))})
{
    ${result.declared === 'void' ? '' : 'return '}${value};
}`;
}

/** Defines every function of webgpu.h, by the bridge's. */
export function imports(header: Header): string {
  const checks = [...header.structs.values()].flatMap(({name, size, fields}) => [
    `sizeof(WGPU${name}) == ${size}`,
    ...fields.map((field) => `offsetof(WGPU${name}, ${field.name}) == ${field.offset}`),
  ]);
  return [
    '#include <webgpu/webgpu.h>',
    ...checks.map((check) => `_Static_assert(${check}, "the generator's layout");`),
    ...[...header.functions.values()].map((it) => imported(header, it)),
  ].join('\n');
}

/** In place of a callback, the facade passes the number of a request; see wasm/answers.h. */
function exported(header: Header, {name, result, params}: CFunction): string {
  const isCallback = ({type}: Field): boolean => type.endsWith('CallbackInfo');
  const declared = params.map(
    (it) => `${isCallback(it) ? 'void *' : scriptType(header, it)} ${it.name}`,
  );
  const passed = params.map((it) => {
    if (isCallback(it)) return `JS_ANSWER(${it.type.slice(0, -'CallbackInfo'.length)}, ${it.name})`;
    if (isWide(header, it)) return `(uint64_t)(int64_t)${it.name}`;
    return isByValue(header, it) ? `*${it.name}` : it.name;
  });
  const returns = result.declared !== 'void' && result.type !== 'Future';
  return `JS_EXPORT(${returns ? scriptType(header, result) : 'void'}, ${name}, ${list(declared)})
{
    ${returns ? 'return ' : ''}wgpu${name}(${passed.join(', ')});
}`;
}

/** Exports those of the layer's functions that are named. */
export function exports(header: Header, names: Set<string>): string {
  const wanted = [...header.functions.values()].filter(({name}) => names.has(name));
  return ['#include "answers.h"', ...wanted.map((it) => exported(header, it))].join('\n');
}
