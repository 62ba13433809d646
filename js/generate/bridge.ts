// The bridge's functions: webgpu.h on the browser's WebGPU. None lets an exception reach C.
import type {CFunction} from './header.ts';
import {type Model, enumName, lowerFirst, unclassified} from './model.ts';
import {Readers} from './readers.ts';
import {BRIDGED_BY_HAND, INFALLIBLE, REPEATABLE} from './table.ts';

function bodyOf(model: Model, {name, params, result}: CFunction): string {
  if (BRIDGED_BY_HAND.includes(name))
    return `return ${model.byHand(lowerFirst(name))}(${params.map((param) => param.name).join(', ')});`;
  if (!params.length) unclassified(`wgpu${name}`);
  const self = params[0].name;
  const method = name.slice(params[0].type.length);
  if (method === 'AddRef') return `addReference(${self});`;
  if (method === 'Release') return `releaseReference(${self});`;
  if (method === 'SetLabel') return `objects[${self}].label = readString(label) ?? "";`;

  const members = model.idl.interfaces.get(`GPU${params[0].type}`)?.members;
  const member =
    members?.get(lowerFirst(method)) ??
    members?.get(lowerFirst(method.replace(/^Get/, ''))) ??
    unclassified(`wgpu${name}`);
  const readers = new Readers(model);
  const args = member.overloads.at(-1);
  const passed =
    args &&
    model
      .pair(args, params, name)
      .map(([arg, param]) => readers.argument(arg, param, params))
      .join(', ');

  if (REPEATABLE.includes(name)) {
    return `const target = objects[${self}], argument = ${passed};
      const connection = connections[${self}];
      return addObject(connection.callRepeatable(() => target.${member.name}(argument)), connection);`;
  }
  const value = `objects[${self}].${member.name}${args ? `(${passed})` : ''}`;
  if (model.header.handles.includes(result.type))
    return `return addObject(${value}, connections[${self}]);`;
  const type = [member.type, ...member.type.parts].find((it) => model.idl.enums.has(it.name));
  if (type) return `return ${enumName(type.name)}Values.get(${value}) ?? 0;`;
  return `${result.type === 'void' ? '' : 'return '}${value};`;
}

function functionOf(model: Model, it: CFunction): string {
  const {name, params} = it;
  const scoped = !INFALLIBLE.test(name) && !REPEATABLE.includes(name) && !/ErrorScope/.test(name);
  const self = model.header.handles.includes(params[0]?.type) ? params[0].name : '0';
  return `export function ${name}(${params.map((param) => param.name).join(', ')}) {
    try {
      ${scoped ? 'openScopes();' : ''}
      ${bodyOf(model, it)}
    } catch (error) { return reportException(connections[${self}], error); }
  }`;
}

export function bridge(model: Model): string {
  const readers = new Readers(model);
  return [
    ...model.dictionaries.map((name) => readers.dictionary(name)),
    ...[...model.header.functions.values()].map((it) => functionOf(model, it)),
  ].join('\n');
}
