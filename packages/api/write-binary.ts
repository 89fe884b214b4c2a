import { type DescField, type DescMessage, type MessageShape, ScalarType, toBinary } from "@bufbuild/protobuf";
import { WireType } from "@bufbuild/protobuf/wire";
import type { Values } from "./shape.ts";

/** A length below this takes two bytes, so nothing written here needs more for its own. */
const MAX_BYTES = 2 ** 14;
/** Room for a tag and the longest number. */
const MARGIN = 16;
/** The most bytes of UTF-8 for one UTF-16 code unit. */
const BYTES_PER_UNIT = 3;

const scratch = Buffer.alloc(MAX_BYTES);
let at = 0;

/**
 * `toBinary` for the hot path, with the same meaning. That function allocates several buffers outside the heap for each
 * message, which is most of its cost; this one writes a small message in place, and leaves any other to it.
 */
export function writeBinary<Desc extends DescMessage>(schema: Desc, message: MessageShape<Desc>): Uint8Array {
  at = 0;
  if (!writeMessage(schema, message)) return toBinary(schema, message);
  const bytes = Buffer.allocUnsafe(at);
  scratch.copy(bytes, 0, 0, at);
  return bytes;
}

/** Each of these returns false when it cannot write its part. */
function writeMessage(schema: DescMessage, values: Values): boolean {
  for (const field of schema.fields) {
    const value = values[field.localName];
    if (field.oneof !== undefined) return false;
    if (value !== undefined && !writeField(field, value)) return false;
  }
  return true;
}

function writeField(field: DescField, value: unknown): boolean {
  if (field.fieldKind === "list") return (value as unknown[]).every((item) => writeValue(field, item));
  if (field.fieldKind === "map") return Object.keys(value as Values).length === 0;
  return writeValue(field, value);
}

function writeValue({ number, message, scalar }: DescField, value: unknown): boolean {
  if (at + MARGIN + (typeof value === "string" ? value.length * BYTES_PER_UNIT : 0) > MAX_BYTES) return false;
  if (message !== undefined || scalar === ScalarType.STRING) {
    writeVarint(number * 8 + WireType.LengthDelimited);
    const start = (at += 2);
    if (message === undefined) at += scratch.write(value as string, at);
    else if (!writeMessage(message, value as Values)) return false;
    // A varint may be longer than it needs to be, which spares moving the content once its length is known.
    scratch[start - 2] = ((at - start) & 0x7f) | 0x80;
    scratch[start - 1] = (at - start) >> 7;
  } else if (scalar === ScalarType.DOUBLE) {
    writeVarint(number * 8 + WireType.Bit64);
    at = scratch.writeDoubleLE(value as number, at);
  } else {
    const whole = Number(value);
    if (scalar !== ScalarType.BOOL && scalar !== ScalarType.UINT32 && scalar !== ScalarType.UINT64) return false;
    if (whole >>> 0 !== whole) return false;
    writeVarint(number * 8 + WireType.Varint);
    writeVarint(whole);
  }
  return true;
}

function writeVarint(whole: number): void {
  let rest = whole;
  for (; rest > 0x7f; rest >>>= 7) scratch[at++] = (rest & 0x7f) | 0x80;
  scratch[at++] = rest;
}
