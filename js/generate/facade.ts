// The facade's classes. Each object has its state in a private field.
import type {Interface, InterfaceMember, Member} from './idl.ts';
import {type Model, lowerFirst, short, unclassified, upperFirst} from './model.ts';
import {CLASSES, type Members, NATIVE_INTERFACES, words} from './table.ts';
import {Writers} from './writers.ts';

const SETLIKE = `
  get size() { return this.#state.size; }
  has(value) { return this.#state.has(\`\${value}\`); }
  entries() { return this.#state.entries(); }
  keys() { return this.#state.keys(); }
  values() { return this.#state.values(); }
  [Symbol.iterator]() { return this.#state.values(); }
  forEach(callback, self = undefined) {
    for (const value of this.#state) callback.call(self, value, value, this);
  }`;

const signature = (args: Member[], least: number): string =>
  args.map(({name}, i) => (i < least ? name : `${name} = undefined`)).join(', ');

const leastOf = ({overloads}: InterfaceMember): number =>
  Math.min(...overloads.map((args) => args.filter((arg) => arg.required).length));

function countCheck(member: InterfaceMember): string {
  const least = leastOf(member);
  return least ? `if (arguments.length < ${least}) throwTooFew("${member.name}", ${least});` : '';
}

const withScratch = (body: string): string =>
  body.includes('allocate(')
    ? `const mark = markScratch();\ntry {\n${body}\n} finally { freeScratch(mark); }`
    : body;

function direct(model: Model, owner: string, member: InterfaceMember, last: boolean): string {
  const name = short(owner) + upperFirst(member.name);
  const [args] = member.overloads;
  const {params} = model.header.functions.get(name) ?? unclassified(`${owner}.${member.name}`);
  const writers = new Writers(model);
  const converted = model
    .pair(args, params, name)
    .map(([arg, param]) => writers.argument(arg, param, member.name));
  const call = `wasm.${name}(${['state.handle', ...converted.map((it) => it.passed)].join(', ')})`;
  const made = short(member.type.name);
  const result = made === 'undefined' ? call : `wrap${made}(newState("${made}", ${call}, device))`;
  return `${member.name}(${signature(args, leastOf(member))}) {
    const state = this.#state, device = state.device;
    ${countCheck(member)}
    ${withScratch(`${converted.map((it) => it.code).join('\n')}
      const result = ${result};
      ${last ? 'retire(state);' : ''}
      ${made === 'undefined' ? '' : 'return result;'}`)}
  }`;
}

function byHand(model: Model, owner: string, member: InterfaceMember): string {
  const {name, overloads} = member;
  const written = model.byHand(lowerFirst(short(owner)) + upperFirst(name));
  if (!overloads.length) {
    return `get ${name}() { return ${written}(this.#state); }
      set ${name}(value) { ${written}Set(this.#state, value); }`;
  }
  const args = overloads.reduce((a, b) => (b.length > a.length ? b : a));
  const passed = ['this.#state', ...args.map((arg) => arg.name)].join(', ');
  const body = `${countCheck(member)} return ${written}(${passed});`;
  const failure = member.type.name === 'Promise' ? 'catch (e) { return Promise.reject(e); }' : '';
  return `${name}(${signature(args, leastOf(member))}) {
    const mark = markScratch();
    try { ${body} } ${failure} finally { freeScratch(mark); }
  }`;
}

function memberOf(model: Model, owner: string, member: InterfaceMember): string {
  const {name} = member;
  const is = (kind: keyof Members): boolean => words(CLASSES[owner][kind]).includes(name);
  if (name === 'label') {
    return `get label() { return this.#state.label; }
      set label(value) { setLabel(this.#state, value); }`;
  }
  if (is('stored')) return `get ${name}() { return this.#state.${name}; }`;
  if (is('direct') || is('last')) return direct(model, owner, member, is('last'));
  return is('byHand') ? byHand(model, owner, member) : unclassified(`${owner}.${name}`);
}

function classOf(model: Model, {name, parent, setlike, members}: Interface): string {
  if (!CLASSES[name]) unclassified(name);
  const type = short(name);
  return `
  /** @type {(value: unknown) => any} */
  export let stateIf${type};
  /** @type {(value: unknown, what: string) => any} */
  export let to${type};
  class ${name} ${parent ? `extends ${parent}` : ''} {
    #state;
    constructor(key = undefined, state = undefined) {
      if (key !== KEY) throw TypeError("Illegal constructor");
      ${parent ? 'super();' : ''}
      this.#state = state;
    }
    static {
      stateIf${type} = (value) =>
        typeof value === "object" && value !== null && #state in value ? value.#state : undefined;
      to${type} = (value, what) => stateIf${type}(value) ?? throwWrongType(what, "${name}");
    }
    ${setlike ? SETLIKE : ''}
    ${[...members.values()].map((member) => memberOf(model, name, member)).join('\n')}
  }
  /** @type {(state: object) => any} */
  export const wrap${type} = (state) => new ${name}(KEY, state);`;
}

export function facade(model: Model): string {
  const writers = new Writers(model);
  const classes = [...model.idl.interfaces.values()].filter(
    ({name}) => !NATIVE_INTERFACES.includes(name),
  );
  const names = classes.map(({name}) => name);
  const labelled = classes
    .filter(({members}) => members.has('label'))
    .map(({name}) => short(name))
    .filter((type) => type !== 'ExternalTexture');
  return `const KEY = Symbol();
    ${model.dictionaries.map((name) => writers.dictionary(name)).join('\n')}
    ${classes.map((it) => classOf(model, it)).join('\n')}
    export const CLASSES = {${names.map((n) => `${n}: [${n}, stateIf${short(n)}]`).join(', ')}};
    /** @returns {Record<string, {release(handle: number): void, setLabel(handle: number, at: number): void}>} */
    export const functionsByType = () => ({
      ${labelled.map((t) => `${t}: {release: wasm.${t}Release, setLabel: wasm.${t}SetLabel}`).join(',\n')}
    });`;
}
