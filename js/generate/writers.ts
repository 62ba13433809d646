// The facade's conversions: from JavaScript values, by WebIDL's rules, to C's.
import type {Field} from './header.ts';
import type {Member, Type} from './idl.ts';
import {type Model, type Place, enumName, short, unclassified, upperFirst} from './model.ts';

const NUMBERS: Record<string, string> = {
  'unsigned long EnforceRange': 'toU32',
  'unsigned long long EnforceRange': 'toU64',
  'long EnforceRange': 'toI32',
  'unsigned long undefined': 'toWrappedU32',
  'unsigned short Clamp': 'toClampedU16',
  'float undefined': 'toFloat',
  'double undefined': 'toDouble',
};

const UNIONS: Record<string, string> = {
  'GPUPipelineLayout GPUAutoLayoutMode': 'toLayoutOrAuto',
  'GPUTexture GPUTextureView': 'toViewHandle',
};

const isString = ({name}: Type): boolean => name.endsWith('String');

export class Writers {
  readonly #model: Model;

  constructor(model: Model) {
    this.#model = model;
  }

  /** An expression for the number that C has for `value`. `device` must be in scope. */
  #scalar(type: Type, value: string, what: string): string {
    const {idl} = this.#model;
    const name = JSON.stringify(what);
    if (type.nullable)
      return `(${value} == null ? 0 : ${this.#scalar({...type, nullable: false}, value, what)})`;
    if (type.name === 'boolean') return `(${value} ? 1 : 0)`;
    if (type.name === 'GPUTextureFormat') return `toFormat(${value}, ${name}, device)`;
    if (idl.enums.has(type.name)) return `toEnum(${enumName(type.name)}Values, ${value}, ${name})`;
    if (idl.interfaces.has(type.name)) return `to${short(type.name)}(${value}, ${name}).handle`;
    const convert =
      NUMBERS[`${type.name} ${type.range}`] ?? UNIONS[type.parts.map((t) => t.name).join(' ')];
    return `${convert ?? unclassified(`the type of ${what}`)}(${value}, ${name})`;
  }

  /** What C has for a missing value, unless that is zero. -1 is all ones. */
  #absent({type}: Field): string | undefined {
    return {uint32_t: '-1', uint64_t: '-1', float: 'NaN', OptionalBool: '2'}[type];
  }

  #writer(type: Type): string | undefined {
    const dictionary = this.#model.dictionaryIn(type);
    return dictionary && `write${short(dictionary)}${type.name === 'union' ? 'OrList' : ''}`;
  }

  /** A statement that stores `value` at `at`. */
  #store(type: Type, field: Field, at: string, value: string, what: string): string {
    const writer = this.#writer(type);
    const size = this.#model.header.sizeOf(field.type);
    if (type.name === 'sequence') {
      return `{ ${this.#list(type, field, value, 'list', what)}
        setU32(${at} - 4, list.length); setU32(${at}, listAt); }`;
    }
    if (writer && field.pointer)
      return `setU32(${at}, ${writer}(allocate(${size}), ${value}, device));`;
    if (writer)
      return `${type.nullable ? `if (${value} != null) ` : ''}${writer}(${at}, ${value}, device);`;
    if (isString(type)) return `writeString(${at}, ${value});`;
    return `set${this.#model.accessorOf(field)}(${at}, ${this.#scalar(type, value, what)});`;
  }

  /** Statements that declare `name`, an array, and `nameAt`, its copy. */
  #list(type: Type, field: Field, value: string, name: string, what: string): string {
    const size = this.#model.header.sizeOf(field.type);
    const element = {...field, pointer: false};
    return `const ${name} = toArray(${value}, "${what}"), count = ${name}.length;
      const ${name}At = allocate(count * ${size});
      for (let i = 0; i < count; i++)
        ${this.#store(type.parts[0], element, `${name}At + i * ${size}`, `${name}[i]`, what)}`;
  }

  #member(dictionary: string, {member, field, offset, chained, byHand}: Place): string {
    const what = `${dictionary}.${member.name}`;
    const base = chained ? `link(at, ${this.#model.sTypeOf(chained)}, ${chained.size})` : 'at';
    const at = `${base} + ${offset}`;
    const store = (value: string): string => {
      if (byHand)
        return `${this.#model.byHand(`write${upperFirst(member.name)}`)}(${at}, ${value}, device);`;
      if (member.name === 'label') return `writeLabel(${at}, ${value});`;
      return this.#store(member.type, field!, at, value, what);
    };
    const read = `value = from.${member.name};`;
    if (member.required)
      return `${read} if (value === undefined) throwMissing("${what}"); ${store('value')}`;

    const isZero = chained || byHand || /^(0|false|""|EMPTY_SEQUENCE)$/.test(member.fallback ?? '');
    const absent = isZero || member.fallback ? undefined : this.#absent(field!);
    if (member.fallback && !isZero)
      return `${read} if (value === undefined) value = ${member.fallback}; ${store('value')}`;
    const otherwise = absent ? `else set${this.#model.accessorOf(field!)}(${at}, ${absent});` : '';
    return `${read} if (value !== undefined) ${store('value')} ${otherwise}`;
  }

  /** Each writer fills zeroed memory, and returns its address. */
  dictionary(name: string): string {
    const places = this.#model.placesOf(name);
    // The label goes last, so that it is the latest one when the object is made.
    places.sort((a, b) => Number(a.member.name === 'label') - Number(b.member.name === 'label'));
    const writer = `export function write${short(name)}(at, from, device) {
      from = toDictionary(from, "${name}");
      let value;
      ${places.map((place) => this.#member(name, place)).join('\n')}
      return at;
    }`;
    if (!name.endsWith('Dict')) return writer;

    const least = places.filter(({member}) => member.required).length;
    const members = places.map(({member}, i) => `${member.name}: list[${i}]`).join(', ');
    return `${writer}
    export function write${short(name)}OrList(at, from, device) {
      if (!isIterable(from)) return write${short(name)}(at, from, device);
      const list = toTuple(from, ${least}, ${places.length}, "${name.slice(0, -4)}");
      return write${short(name)}(at, {${members}}, device);
    }`;
  }

  /** Statements that convert an argument, and what to pass to the layer for it. */
  argument(arg: Member, param: Field, owner: string): {code: string; passed: string} {
    const {name, type, required, fallback} = arg;
    const what = `${owner}'s ${name}`;
    const writer = this.#writer(type);
    const size = this.#model.header.sizeOf(param.type);
    const converted = (value: string) => ({code: `${name} = ${value};`, passed: name});
    if (type.name === 'sequence')
      return {code: this.#list(type, param, name, 'list', what), passed: 'count, listAt'};
    if (writer) return converted(`${writer}(allocate(${size}), ${name}, device)`);
    if (isString(type)) return converted(`writeString(allocate(${size}), ${name})`);
    const scalar = this.#scalar(type, name, what);
    if (required) return converted(scalar);
    return converted(`${name} === undefined ? ${fallback ?? this.#absent(param)} : ${scalar}`);
  }
}
