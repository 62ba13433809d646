// usage: node build.ts library GENERATED OUTPUT.js   the bridge, as Emscripten's --js-library
//        node build.ts package GENERATED OUTPUT WASM  the npm package
import {copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {gzipSync} from 'node:zlib';
import {type BuildOptions, buildSync} from 'esbuild';

const [mode, generated, output, wasmPath] = process.argv.slice(2);
const here = import.meta.dirname;

function bundle(entry: string, options: BuildOptions): string {
  return buildSync({
    entryPoints: [join(here, 'src', entry)],
    alias: Object.fromEntries(
      ['bridge', 'constants', 'facade', 'packed'].map((name) => [
        `#generated/${name}.js`,
        join(generated, `${name}.js`),
      ]),
    ),
    tsconfigRaw: {},
    bundle: true,
    write: false,
    target: 'es2022',
    ...options,
  }).outputFiles![0].text;
}

function library(): void {
  const source = readFileSync(join(generated, 'bridge.js'), 'utf8');
  const entries = [...source.matchAll(/^export function ([A-Z]\w+)(\(.*?\))/gm)].map(
    ([, name, params]) =>
      `js_${name}__deps: ['$bridge'],\njs_${name}: ${params} => bridge().functions.${name}${params},`,
  );
  // As a string, so that Emscripten's own tools leave it alone.
  const bridge = `(() => {
    ${bundle('emscripten.ts', {format: 'iife', globalName: 'loaded', minify: true})}
    const follow = (promise, then) => {
      runtimeKeepalivePush();
      promise.then((value) => {
        runtimeKeepalivePop();
        callUserCallback(() => then(value));
      });
    };
    return () => {
      if (!loaded.u8?.length)
        loaded.attach({memory: wasmMemory, malloc: _malloc, free: _free, functionAt: (index) => wasmTable.get(index), follow});
      return loaded;
    };
  })()`;
  writeFileSync(
    output,
    `addToLibrary({
$bridge__deps: ['$wasmTable', '$callUserCallback', '$runtimeKeepalivePush', '$runtimeKeepalivePop', 'malloc', 'free'],
$bridge: ${JSON.stringify(`=${bridge}`)},
${entries.join('\n')}
});\n`,
  );
}

/** The layer inside a module, with only those of the bridge's functions that it calls. */
function pack(): void {
  const wasm = readFileSync(wasmPath);
  const loader = readFileSync(join(here, 'src/layer.ts'), 'utf8');
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(wasm)).map(({name}) => name);
  const bridged = imports.flatMap((name) => name.match(/^js_([A-Z]\w+)/)?.[1] ?? []);
  const missing = imports.filter((name) => !/^js_[A-Z]/.test(name) && !loader.includes(name));
  if (missing.length) throw Error(`js/src/layer.ts does not give the layer ${missing.join(', ')}`);
  writeFileSync(
    join(generated, 'packed.js'),
    `// Generated.
import {${bridged.join(', ')}} from './bridge.js';
export const bridge = () => ({${bridged.map((name) => `js_${name}: ${name}`).join(', ')}});
export const PACKED_WASM = '${gzipSync(wasm, {level: 9}).toString('base64')}';\n`,
  );
}

function makePackage(): void {
  pack();
  const {name, version, description, keywords, license, type} = JSON.parse(
    readFileSync(join(here, '../package.json'), 'utf8'),
  );
  const options = {
    minify: !process.env.UNLOST_READABLE,
    banner: {js: `/*! unlost ${version}, ${license} licence */`},
  };
  const exports = {'.': './index.js', './auto': './auto.js', './unlost.js': './unlost.js'};
  const files = {
    'unlost.js': bundle('classic.ts', {...options, format: 'iife'}),
    'index.js': bundle('index.ts', {...options, format: 'esm'}),
    'auto.js': "import {install} from './index.js';\n\ninstall();\n",
    'auto.d.ts': "import './index.js';\n",
    'package.json': JSON.stringify(
      {name, version, description, keywords, license, type, exports, unpkg: 'unlost.js'},
      null,
      2,
    ),
  };
  rmSync(output, {recursive: true, force: true});
  mkdirSync(output, {recursive: true});
  for (const [file, text] of Object.entries(files)) writeFileSync(join(output, file), text);
  copyFileSync(join(here, 'unlost.d.ts'), join(output, 'index.d.ts'));
  copyFileSync(join(here, '../LICENSE'), join(output, 'LICENSE'));
  copyFileSync(join(here, '../docs/javascript.md'), join(output, 'README.md'));
}

if (mode === 'library') library();
else makePackage();
