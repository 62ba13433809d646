// The bridge's conversions: from C's values to the browser's.
import type {Field} from './header.ts';
import type {Member, Type} from './idl.ts';
import {type Model, type Place, enumName, short, upperFirst} from './model.ts';
import {ABSENT_WHEN_ZERO, words} from './table.ts';

export class Readers {
  readonly #model: Model;

  constructor(model: Model) {
    this.#model = model;
  }

  /** An expression for what C's number stands for. `optional`: it may stand for nothing. */
  #scalar(type: Type, field: Field, raw: string, optional: boolean): string {
    const orNull = type.nullable ? ' ?? null' : '';
    if (type.parts.at(-1)?.name === 'GPUAutoLayoutMode') return `objects[${raw}] ?? "auto"`;
    if (this.#model.header.handles.includes(field.type)) return `objects[${raw}]${orNull}`;
    if (this.#model.idl.enums.has(type.name)) return `${enumName(type.name)}Names[${raw}]${orNull}`;
    if (field.type === 'OptionalBool') return `OPTIONAL_BOOLS[${raw}]`;
    if (type.name === 'boolean') return `${raw} !== 0`;
    if (!optional) return raw;
    const unless = {uint32_t: 'unlessAllOnes', uint64_t: 'unlessNegative', float: 'unlessNaN'};
    return `${unless[field.type as keyof typeof unless] ?? ''}(${raw})`;
  }

  /** An expression for the value at `at`. */
  #load(type: Type, field: Field, at: string, optional: boolean): string {
    const dictionary = this.#model.dictionaryIn(type);
    if (type.name === 'sequence')
      return this.#list(type, field, `getU32(${at} - 4)`, `getU32(${at})`);
    if (type.name.endsWith('String')) return `readString(${at})`;
    if (!dictionary)
      return this.#scalar(type, field, `get${this.#model.accessorOf(field)}(${at})`, optional);

    const reader = `read${short(dictionary)}`;
    if (field.pointer) return `unlessNull(getU32(${at}), ${reader})`;
    const {fields} = this.#model.structOf(dictionary);
    const present = words(ABSENT_WHEN_ZERO[field.type])
      .map((name) => `getU32(${at} + ${fields.find((f) => f.name === name)!.offset})`)
      .join(' || ');
    const absent = type.nullable ? 'null' : 'undefined';
    return present ? `${present} ? ${reader}(${at}) : ${absent}` : `${reader}(${at})`;
  }

  #list(type: Type, field: Field, count: string, at: string): string {
    const element = this.#load(type.parts[0], {...field, pointer: false}, 'at', false);
    return `readList(${count}, ${at}, ${this.#model.header.sizeOf(field.type)}, (at) => ${element})`;
  }

  #member({member, field, offset, chained, byHand}: Place): string {
    if (byHand) return `${this.#model.byHand(`read${upperFirst(member.name)}`)}(at + ${offset})`;
    const load = this.#load(
      member.type,
      field!,
      `at + ${offset}`,
      !member.required && !member.fallback,
    );
    if (!chained) return load;
    return `unlessNull(findLink(at, ${this.#model.sTypeOf(chained)}), (at) => ${load})`;
  }

  dictionary(name: string): string {
    const members = this.#model
      .placesOf(name)
      .map((it) => `${it.member.name}: ${this.#member(it)}`);
    return `export function read${short(name)}(at) {\n  return {\n${members.join(',\n')}};\n}`;
  }

  /** An expression for an argument. A sequence's count is the parameter before its own. */
  argument(arg: Member, param: Field, params: Field[]): string {
    const {type} = arg;
    const dictionary = this.#model.dictionaryIn(type);
    if (type.name === 'sequence')
      return this.#list(type, param, params[params.indexOf(param) - 1].name, param.name);
    if (dictionary) return `unlessNull(${param.name}, read${short(dictionary)})`;
    if (type.name.endsWith('String')) return `readString(${param.name}) ?? ""`;
    const raw = param.type === 'uint32_t' ? `${param.name} >>> 0` : param.name;
    return this.#scalar(type, param, raw, !arg.required && !arg.fallback);
  }
}
