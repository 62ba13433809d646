// Reads the IDL, with its typedefs, mixins, partials and inheritance resolved.
import * as webidl from 'webidl2';

export interface Type {
  /** A type's name, or `sequence`, `record`, `Promise` or `union`. */
  name: string;
  parts: Type[];
  nullable: boolean;
  /** EnforceRange or Clamp. */
  range?: string;
}

/** A dictionary's member, or an argument. */
export interface Member {
  name: string;
  type: Type;
  required: boolean;
  /** As JavaScript. */
  fallback?: string;
}

export interface InterfaceMember {
  name: string;
  type: Type;
  /** Of each overload. An attribute has none. */
  overloads: Member[][];
}

export interface Interface {
  name: string;
  parent: string | null;
  setlike: boolean;
  members: Map<string, InterfaceMember>;
}

function fallbackOf(value: webidl.ValueDescription | null): string | undefined {
  switch (value?.type) {
    case undefined:
      return undefined;
    case 'dictionary':
      return 'EMPTY_DICTIONARY';
    case 'sequence':
      return 'EMPTY_SEQUENCE';
    case 'string':
      return JSON.stringify(value.value);
    case 'number':
    case 'boolean':
      return `${value.value}`;
    default:
      throw Error(`a default of type ${value?.type} is not handled`);
  }
}

export class Idl {
  readonly enums = new Map<string, string[]>();
  readonly dictionaries = new Map<string, Member[]>();
  readonly interfaces = new Map<string, Interface>();
  readonly #definitions: webidl.IDLRootType[];

  constructor(source: string) {
    this.#definitions = webidl.parse(source);
    for (const it of this.#definitions) {
      if (it.type === 'enum')
        this.enums.set(
          it.name,
          it.values.map(({value}) => value),
        );
      if (it.type === 'dictionary') this.dictionaries.set(it.name, this.#fieldsOf(it.name));
      if (it.type === 'interface' && !it.partial) this.interfaces.set(it.name, this.#interface(it));
    }
  }

  #type(it: webidl.IDLTypeDescription, outer: webidl.ExtendedAttribute[] = []): Type {
    const range = [...it.extAttrs, ...outer].find(({name}) =>
      /EnforceRange|Clamp/.test(name),
    )?.name;
    const nullable = it.nullable;
    if (typeof it.idlType !== 'string')
      return {name: it.generic || 'union', parts: it.idlType.map((t) => this.#type(t)), nullable};
    const alias = this.#definitions.find((d) => d.type === 'typedef' && d.name === it.idlType);
    if (alias?.type !== 'typedef') return {name: it.idlType, parts: [], nullable, range};
    return {...this.#type(alias.idlType), nullable};
  }

  #member(it: webidl.FieldType | webidl.Argument): Member {
    return {
      name: it.name,
      type: this.#type(it.idlType, it.extAttrs),
      required: it.type === 'field' ? it.required : !it.optional,
      fallback: fallbackOf(it.default),
    };
  }

  #fieldsOf(name: string | null): Member[] {
    return this.#definitions.flatMap((it) =>
      it.type === 'dictionary' && it.name === name
        ? [...this.#fieldsOf(it.inheritance), ...it.members.map((field) => this.#member(field))]
        : [],
    );
  }

  #membersOf(name: string): webidl.IDLInterfaceMemberType[] {
    return this.#definitions.flatMap((it) => {
      if (it.type === 'includes') return it.target === name ? this.#membersOf(it.includes) : [];
      const declares = it.type === 'interface' || it.type === 'interface mixin';
      return declares && it.name === name ? (it.members as webidl.IDLInterfaceMemberType[]) : [];
    });
  }

  #interface({name, inheritance}: webidl.InterfaceType): Interface {
    const result: Interface = {name, parent: inheritance, setlike: false, members: new Map()};
    for (const it of this.#membersOf(name)) {
      if (it.type === 'setlike') result.setlike = true;
      if (it.type !== 'attribute' && it.type !== 'operation') continue;
      const member = result.members.get(it.name!) ?? {
        name: it.name!,
        type: this.#type(it.idlType!),
        overloads: [],
      };
      if (it.type === 'operation') member.overloads.push(it.arguments.map((a) => this.#member(a)));
      result.members.set(member.name, member);
    }
    return result;
  }
}
