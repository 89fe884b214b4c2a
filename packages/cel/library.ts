import { celEnv, type CelInput, type CelType, isCelError, isCelList, parse, plan } from "@bufbuild/cel";
import { strings } from "@bufbuild/cel/ext";
import { Unjudged } from "#core/variables";
import { afford, type Meter, OVER_COST, textCost } from "./outcome.ts";
import { print } from "./print.ts";
import { node, type NodeOf } from "./tree.ts";
import { listOf, mapOf, type Type } from "./types.ts";
import { isList, isMap, keysOf, lookUp, type Result, type Value } from "./values.ts";

/** The bridge to @bufbuild/cel, for every function that is not on a hot path and that it gets right. */
const ENVIRONMENT = celEnv({ funcs: strings });

/** A call through the library takes as long as this many plain steps, and one that fails builds an exception too. */
const CALL_COST = 50;
const FAILURE_COST = 500;

export interface Signature {
  method: boolean;
  /** A method's receiver comes first. */
  args: readonly Type[];
  result: Type;
}

const RENAMED = new Map(
  Object.entries<Type>({
    "google.protobuf.Timestamp": "timestamp",
    "google.protobuf.Duration": "duration",
    null_type: "null",
    list: listOf("dyn"),
    map: mapOf("dyn", "dyn"),
  }),
);

export function librarySignatures(): [name: string, signature: Signature][] {
  const ours = ({ name }: CelType): Type => RENAMED.get(name) ?? (name as Type);
  return Array.from(ENVIRONMENT.funcs, ({ name, target, arguments: args, result }) => [
    name,
    { method: target !== undefined, args: (target ? [target, ...args] : args).map(ours), result: ours(result) },
  ]);
}

const TYPE_NAMES = new Set(["bool", "int", "uint", "double", "string", "bytes", "type", ...RENAMED.keys()]);

/** The value of a type's name, as in `type(params.to) == list`. */
export function typeNamed(name: string): Value | undefined {
  return TYPE_NAMES.has(name) ? (plan(ENVIRONMENT, parse(name))() as CelType) : undefined;
}

/** Gives undefined when the function has no answer for these arguments; the library's own errors quote values. */
export type LibraryCall = (args: readonly Value[], meter: Meter) => Result;

const plans = new Map<string, ReturnType<typeof plan>>();

export function libraryCall({
  name,
  method,
  args,
}: Pick<NodeOf<"call">, "name" | "method"> & { args: { length: number } }): LibraryCall {
  let planned: ReturnType<typeof plan> | undefined;
  return (values, meter) => {
    if (!afford(meter, CALL_COST)) return OVER_COST;
    const bindings: Record<string, CelInput> = {};
    for (const [index, value] of values.entries()) {
      const input = toInput(value, meter);
      if (input instanceof Unjudged) return input;
      bindings[`a${index}`] = input;
    }
    planned ??= planCall(name, method, args.length);
    const result = planned(bindings);
    if (!isCelError(result)) return (isCelList(result) ? [...result] : result) as Value;
    meter.remaining -= FAILURE_COST;
    return undefined;
  };
}

function planCall(name: string, method: boolean, length: number): ReturnType<typeof plan> {
  const args = Array.from({ length }, (_, index) => node(0, { kind: "name", name: `a${index}` }));
  const source = print(node(0, { kind: "call", name, method, args }));
  const planned = plans.get(source) ?? plan(ENVIRONMENT, parse(source));
  plans.set(source, planned);
  return planned;
}

/** Objects become Maps, because the library takes one with a `$typeName` key for a protobuf message. */
function toInput(value: Value | Unjudged, meter: Meter): CelInput | Unjudged {
  if (typeof value === "string" || value instanceof Uint8Array) {
    return afford(meter, textCost(value.length)) ? value : OVER_COST;
  }
  if (isList(value)) return toInputs(value, meter);
  if (!isMap(value)) return value as CelInput | Unjudged;
  const keys = keysOf(value, meter);
  if (keys instanceof Unjudged) return keys;
  const inputs = toInputs([...keys, ...keys.map((key) => lookUp(value, key) ?? null)], meter);
  if (inputs instanceof Unjudged) return inputs;
  return new Map(keys.map((key, index) => [key as string, inputs[keys.length + index] ?? null]));
}

function toInputs(values: readonly (Value | Unjudged)[], meter: Meter): CelInput[] | Unjudged {
  if (meter.remaining < 0 || !afford(meter, values.length * CALL_COST)) return OVER_COST;
  const inputs = values.map((value) => toInput(value, meter));
  return inputs.find((input) => input instanceof Unjudged) ?? (inputs as CelInput[]);
}
