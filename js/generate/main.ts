// usage: node main.ts WEBGPU_H FOLDER
//
// Writes into FOLDER the extended header, the facade, the bridge, and the C that joins them to it.
import {globSync, mkdirSync, readFileSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {fileURLToPath} from 'node:url';
import {bridge} from './bridge.ts';
import {facade} from './facade.ts';
import * as glue from './glue.ts';
import {Header} from './header.ts';
import {Idl} from './idl.ts';
import {Model, enumName, extendHeader} from './model.ts';
import {ENUMS_WITHOUT_COUNTERPART, FURTHER_FEATURES} from './table.ts';

const [headerPath, folder] = process.argv.slice(2);
const here = import.meta.dirname;
const sources = join(here, '../src');
const read = (path: string): string => readFileSync(path, 'utf8');

/** A file that has not changed keeps its time, so that the layer is not compiled again. */
function write(name: string, text: string): void {
  const path = join(folder, name);
  mkdirSync(dirname(path), {recursive: true});
  if (!globSync(path).length || read(path) !== text) writeFileSync(path, text);
}

const exportsOf = (text: string): string[] =>
  [...text.matchAll(/^\s*export (?:async )?(?:function|const|let) (\w+)/gm)].map(
    (match) => match[1],
  );

/** Imports whatever `body` uses from `modules`. */
function writeModule(name: string, body: string, modules: string[]): void {
  const used = new Set(body.match(/\w+/g));
  const imports = modules.map((path) => {
    const names = exportsOf(read(path)).filter((it) => used.has(it));
    return names.length ? `import {${names.join(', ')}} from ${JSON.stringify(path)};\n` : '';
  });
  write(name, `// Generated.\n${imports.join('')}${body}\n`);
}

function constants(model: Model): string {
  const {idl, header} = model;
  const spelt = [...idl.enums.keys()].filter((name) => !ENUMS_WITHOUT_COUNTERPART.includes(name));
  const json = (entries: Iterable<[string, unknown]>) =>
    JSON.stringify(Object.fromEntries(entries));
  const limits = (struct: string) =>
    JSON.stringify(
      header.structs
        .get(struct)!
        .fields.slice(1)
        .map(({name, offset, type}) => [name, offset, header.isWide(type)]),
    );
  return [
    '/** @returns {Map<string | undefined, number>} */',
    'const invert = (names) => new Map(names.flatMap((name, i) => [[name, i]]));',
    ...[...header.enums].map(([name, values]) => `export const ${name} = ${json(values)};`),
    ...[...header.structs.values()].map(
      ({name, size, fields}) =>
        `export const ${name} = ${json([
          ['SIZE', size],
          ...fields.map((it): [string, number] => [it.name, it.offset]),
        ])};`,
    ),
    ...spelt.map(
      (name) => `/** @type {any[]} */
      export const ${enumName(name)}Names = [${model.spellings(name).map((it) => `"${it}"`)}];
      export const ${enumName(name)}Values = /* @__PURE__ */ invert(${enumName(name)}Names);`,
    ),
    '/** @type {[name: string, offset: number, wide: boolean][][]} */',
    `export const LIMIT_FIELDS = [${limits('Limits')}, ${limits('CompatibilityModeLimits')}];`,
  ].join('\n');
}

const idl = new Idl(
  read(fileURLToPath(import.meta.resolve('@webref/idl/webgpu.idl'))) +
    read(join(here, 'extensions.idl')),
);
idl.enums.get('GPUFeatureName')!.push(...FURTHER_FEATURES);
const headerText = extendHeader(read(headerPath), read(join(here, 'extensions.h.in')), idl);
const model = new Model(idl, new Header(headerText));

write('webgpu/webgpu.h', headerText);
writeModule('constants.js', constants(model), []);
const shared = [join(folder, 'constants.js'), join(sources, 'heap.ts')];
const facadeSources = globSync(join(sources, 'facade/*.ts'));
writeModule('facade.js', facade(model), [...shared, join(sources, 'layer.ts'), ...facadeSources]);
writeModule('bridge.js', bridge(model), [...shared, ...globSync(join(sources, 'bridge/*.ts'))]);

const callers = [join(folder, 'facade.js'), ...globSync(join(sources, '**/*.ts'))]
  .map(read)
  .join('\n');
const written = exportsOf(callers);
const unwritten = [...model.handWritten].filter((name) => !written.includes(name));
if (unwritten.length)
  throw Error(`js/src lacks what table.ts leaves to it: ${unwritten.join(', ')}`);
const called = new Set([...callers.matchAll(/\bwasm\.(\w+)/g)].map((match) => match[1]));
write('exports.c', `/* Generated. */\n${glue.exports(model.header, called)}\n`);
write('imports.c', `/* Generated. */\n${glue.imports(model.header)}\n`);
