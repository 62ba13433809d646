// Joins the IDL to the header.
import {type Field, Header, type Struct, addEnumerators} from './header.ts';
import type {Idl, Member, Type} from './idl.ts';
import * as table from './table.ts';

const FIRST_EMSCRIPTEN_STYPE = 0x40000;

export const short = (name: string): string => name.replace(/^GPU/, '');
export const upperFirst = (text: string): string => text[0].toUpperCase() + text.slice(1);
export const lowerFirst = (text: string): string => text[0].toLowerCase() + text.slice(1);
export const enumName = (name: string): string => table.ENUM_NAMES[name] ?? short(name);
const plain = (text: string): string => text.toLowerCase().replace(/[^a-z0-9]/g, '');

export function unclassified(what: string): never {
  throw Error(`${what} is not classified in js/generate/table.ts`);
}

function valueOf(values: Map<string, number>, spelling: string): number | undefined {
  return [...values].find(([key]) => plain(key) === plain(spelling))?.[1];
}

/** The header's text, with `extensions` and with the values that only the IDL has. */
export function extendHeader(source: string, extensions: string, idl: Idl): string {
  const {enums} = new Header(source);
  for (const name of table.OPEN_ENUMS) {
    const values = enums.get(enumName(name))!;
    const missing = idl.enums.get(name)!.filter((value) => valueOf(values, value) === undefined);
    const keys = missing.map((value) => value.split('-').map(upperFirst).join(''));
    source = addEnumerators(source, enumName(name), keys, Math.max(...values.values()) + 1);
  }
  const chained = [...extensions.matchAll(/typedef struct WGPU(\w+)/g)].map((match) => match[1]);
  source = addEnumerators(source, 'SType', chained, FIRST_EMSCRIPTEN_STYPE);
  const end = source.lastIndexOf('#endif');
  return source.slice(0, end) + extensions + source.slice(end);
}

/** Where a dictionary's member lies. */
export interface Place {
  member: Member;
  /** Missing if it is written by hand and has no field of its name. */
  field?: Field;
  offset: number;
  chained?: Struct;
  byHand: boolean;
}

export class Model {
  readonly idl: Idl;
  readonly header: Header;
  /** The hand-written functions that the generated code calls. */
  readonly handWritten = new Set<string>();

  constructor(idl: Idl, header: Header) {
    this.idl = idl;
    this.header = header;
  }

  byHand(name: string): string {
    this.handWritten.add(name);
    return name;
  }

  /** The IDL's spelling of each of the header's numbers. */
  spellings(name: string): (string | undefined)[] {
    const values = this.header.enums.get(enumName(name)) ?? unclassified(name);
    const spellings = [];
    for (const value of this.idl.enums.get(name)!)
      spellings[valueOf(values, value) ?? unclassified(`'${value}' of ${name}`)] = value;
    return spellings;
  }

  get dictionaries(): string[] {
    const names = [...this.idl.dictionaries.keys()];
    return names.filter((name) => !table.DICTIONARIES_WITHOUT_STRUCT.includes(name));
  }

  structOf(dictionary: string): Struct {
    const name = table.STRUCT_NAMES[dictionary] ?? short(dictionary);
    return this.header.structs.get(name) ?? unclassified(dictionary);
  }

  /** The dictionary that a type is, or that it may be in place of a list of numbers. */
  dictionaryIn(type: Type): string | undefined {
    return [type, ...(type.name === 'union' ? type.parts : [])].find(({name}) =>
      this.idl.dictionaries.has(name),
    )?.name;
  }

  placesOf(dictionary: string): Place[] {
    return this.idl.dictionaries.get(dictionary)!.flatMap((member) => {
      const key = `${dictionary}.${member.name}`;
      const {
        chained,
        within,
        type,
        byHand = false,
        ignored,
      } = table.EXCEPTIONS[key] ?? table.EXCEPTIONS[member.name] ?? {};
      if (ignored) return [];
      const {structs} = this.header;
      const owner = chained ? structs.get(chained)! : this.structOf(dictionary);
      const outer = owner.fields.find(({name}) => name === within);
      const {fields} = outer ? structs.get(outer.type)! : owner;
      const field = fields.find(({name}) => name === member.name);
      if (!field && !byHand) unclassified(key);
      return {
        member: type ? {...member, type: {...member.type, name: type}} : member,
        field,
        offset: (outer?.offset ?? 0) + (field?.offset ?? 0),
        chained: chained ? owner : undefined,
        byHand,
      };
    });
  }

  sTypeOf({name}: Struct): number {
    return this.header.enums.get('SType')!.get(name)!;
  }

  /** The suffix of the heap's accessor for a scalar, as in getU32. */
  accessorOf({type}: Pick<Field, 'type'>): string {
    if (this.header.isWide(type)) return 'U64';
    return {uint16_t: 'U16', int32_t: 'I32', float: 'F32', double: 'F64'}[type] ?? 'U32';
  }

  /** Each argument with its parameter. A sequence's count is left out, and precedes it. */
  pair(args: Member[], params: Field[], name: string): [Member, Field][] {
    let next = 1;
    const pairs = args.map((arg): [Member, Field] => {
      if (arg.type.name === 'sequence') next++;
      return [arg, params[next++]];
    });
    if (next !== params.length) unclassified(`${name}, whose parameters differ in the header,`);
    return pairs;
  }
}
