import { create, type DescMessage, type DescMethodUnary } from "@bufbuild/protobuf";
import type { MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import type { Command } from "commander";
import type { CallOptions } from "#sdk/caller";
import type { Interlock } from "#sdk/client";
import { connect } from "#sdk/connect";
import { wholeNumber } from "./input.ts";
import { dataCommand, type JsonOption, print } from "./output.ts";
import { type Columns, table } from "./table.ts";

/** Enough to ride out one replica's restart, and few enough to say at once that nothing is running. */
const RETRIES = 3;
const PAGE_SIZE = 1000;

export interface ListOptions extends JsonOption {
  limit?: number;
  after?: string;
}

type ItemOf<Out extends DescMessage> = MessageShape<Out> extends { data: (infer Item)[] } ? Item : never;

interface Page<Item> {
  data: Item[];
  hasMore: boolean;
}

let client: Promise<Interlock> | undefined;

/** The client for this command. It needs no closing. */
export function interlock(): Promise<Interlock> {
  return (client ??= connect({ retries: RETRIES }));
}

export async function call<In extends DescMessage, Out extends DescMessage>(
  method: DescMethodUnary<In, Out>,
  request: MessageInitShape<In>,
  options?: CallOptions,
): Promise<MessageShape<Out>> {
  return (await interlock()).call(method, request, options);
}

/** Calls a method and prints its answer. */
export async function show<In extends DescMessage, Out extends DescMessage>(
  options: JsonOption,
  method: DescMethodUnary<In, Out>,
  request: MessageInitShape<In>,
  readable: (response: MessageShape<Out>) => string,
): Promise<MessageShape<Out>> {
  const response = await call(method, request);
  print(options, method.output, response, readable);
  return response;
}

/** Adds a subcommand that lists: it has `--json`, `--limit` and `--after`. */
export function listCommand(parent: Command, usage: string, description: string): Command {
  return dataCommand(parent, usage, description)
    .option("--limit <count>", "at most this many (default: all)", wholeNumber)
    .option("--after <last>", "start after this one");
}

/** The pages of a list, up to `limit` items in all. `cursorOf` gives the `after` that follows an item. */
export async function* pages<In extends DescMessage, Out extends DescMessage>(
  { limit = Infinity, after }: ListOptions,
  method: DescMethodUnary<In, Out>,
  request: MessageInitShape<In>,
  cursorOf: (item: ItemOf<Out>) => string | number | bigint,
): AsyncGenerator<Page<ItemOf<Out>>> {
  let cursor: unknown = after;
  for (let left = limit; ;) {
    const asked = { ...request, limit: Math.min(left, PAGE_SIZE), ...(cursor === undefined ? {} : { after: cursor }) };
    const page = (await call(method, asked)) as unknown as Page<ItemOf<Out>>;
    yield page;
    left -= page.data.length;
    const last = page.data.at(-1);
    if (!page.hasMore || last === undefined || left <= 0) return;
    cursor = String(cursorOf(last));
  }
}

/** Prints a whole list, as one table or as one `{"data", "has_more"}`. */
export async function showList<In extends DescMessage, Out extends DescMessage>(
  options: ListOptions,
  method: DescMethodUnary<In, Out>,
  request: MessageInitShape<In>,
  cursorOf: (item: ItemOf<Out>) => string | number | bigint,
  columns: Columns<ItemOf<Out>>,
): Promise<void> {
  const all: Page<ItemOf<Out>> = { data: [], hasMore: false };
  for await (const { data, hasMore } of pages(options, method, request, cursorOf)) {
    all.data.push(...data);
    all.hasMore = hasMore;
  }
  print(options, method.output, Object.assign(create(method.output), all), () => {
    if (all.data.length === 0) return "None.";
    return table(all.data, columns) + (all.hasMore ? "\nThere are more: raise --limit." : "");
  });
}
