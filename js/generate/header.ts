// Reads webgpu.h, and lays its structs out for wasm32. The generated C asserts each offset.

/** A struct's field, a parameter or a result. */
export interface Field {
  name: string;
  /** Without the WGPU prefix, qualifiers or stars. */
  type: string;
  pointer: boolean;
  /** As the header spells it, without the name. */
  declared: string;
  offset: number;
}

export interface Struct {
  name: string;
  fields: Field[];
  size: number;
  align: number;
}

export interface CFunction {
  /** Without the wgpu prefix. */
  name: string;
  result: Field;
  params: Field[];
}

const SIZES: Record<string, number> = {uint16_t: 2, uint64_t: 8, double: 8};
const roundUp = (size: number, align: number): number => Math.ceil(size / align) * align;

function readField(text: string): Field {
  const [, declared, name] = text.trim().match(/^(.*?)\s*(\w+)$/s)!;
  const type = declared.replace(/\b(const|struct)\b|\*|\s/g, '').replace(/^WGPU/, '');
  return {name, type, pointer: declared.includes('*'), declared, offset: 0};
}

const readFields = (text: string, separator: string): Field[] =>
  text
    .split(separator)
    .filter((part) => !/^\s*(void)?\s*$/.test(part))
    .map(readField);

export class Header {
  readonly handles: string[];
  readonly flags: string[];
  readonly enums = new Map<string, Map<string, number>>();
  readonly structs = new Map<string, Struct>();
  readonly functions = new Map<string, CFunction>();

  constructor(source: string) {
    const text = source.replace(/\/\*.*?\*\/|\bWGPU_(NULLABLE|\w+_ATTRIBUTE)\b/gs, '');
    const names = (pattern: RegExp): string[] => [...text.matchAll(pattern)].map((m) => m[1]);
    this.handles = names(/typedef struct WGPU(\w+)Impl\*/g);
    this.flags = names(/typedef WGPUFlags WGPU(\w+);/g);

    for (const [, name, body] of text.matchAll(/typedef enum WGPU(\w+) \{(.*?)\}/gs)) {
      const values = [...body.matchAll(/WGPU[^_]+_(\w+) = (\w+)/g)];
      const meant = values.filter(([, key]) => key !== 'Force32');
      this.enums.set(name, new Map(meant.map(([, key, value]) => [key, Number(value)])));
    }
    for (const [, name, body] of text.matchAll(/typedef struct WGPU(\w+) \{(.*?)\}/gs))
      this.structs.set(name, this.#layOut(name, readFields(body, ';')));
    for (const [, head, name, params] of text.matchAll(/^WGPU_EXPORT (.*?)wgpu(\w+)\((.*?)\)/gm)) {
      const result = readField(`${head} result`);
      this.functions.set(name, {name, result, params: readFields(params, ',')});
    }
  }

  isWide(type: string): boolean {
    return type === 'uint64_t' || this.flags.includes(type);
  }

  sizeOf(type: string): number {
    return this.structs.get(type)?.size ?? (this.isWide(type) ? 8 : (SIZES[type] ?? 4));
  }

  #layOut(name: string, fields: Field[]): Struct {
    let end = 0;
    let align = 1;
    for (const field of fields) {
      const type = field.pointer ? 'size_t' : field.type;
      const itsAlign = this.structs.get(type)?.align ?? this.sizeOf(type);
      field.offset = roundUp(end, itsAlign);
      end = field.offset + this.sizeOf(type);
      align = Math.max(align, itsAlign);
    }
    return {name, fields, size: roundUp(end, align), align};
  }
}

/** The text of a header with further values in one of its enums. */
export function addEnumerators(
  source: string,
  type: string,
  keys: string[],
  first: number,
): string {
  const lines = keys.map((key, i) => `WGPU${type}_${key} = ${first + i},\n    `).join('');
  return source.replace(`WGPU${type}_Force32`, (last) => lines + last);
}
