import { Unjudged, type Variables } from "#core/variables";
import type { Condition } from "./condition.ts";
import { reader, type Requirement, type Test } from "./requirements.ts";
import { TextKeys } from "./text-keys.ts";
import { type Key, keyOf, type Result } from "./values.ts";

/** When a field is absent, this many of its items are still returned, so that the absence is counted for each. */
const MAX_ABSENT = 64;

/** Evaluating this many rules is about as quick as another look-up. Later arrivals are filed one level deeper. */
const BUCKET_SIZE = 8;

/** Going deeper multiplies an item's places by the keys of its next requirement. */
const MAX_PLACES = 64;

interface Entry<T> {
  item: T;
  requirements: readonly Requirement[];
  /** The last search that returned it. */
  search: number;
}

/** The items whose requirements so far are met: those to evaluate, and those filed under a further one. */
class Bucket<T> {
  readonly entries = new Set<Entry<T>>();
  branches: Map<string, Branch<T>> | undefined;
}

/** The items of a bucket that are filed under one kind of test of one field. */
class Branch<T> {
  readonly entries = new Set<Entry<T>>();
  readonly read: (variables: Variables) => Result;
  readonly kind: Test["kind"];
  readonly buckets: Map<Key, Bucket<T>> | TextKeys<Bucket<T>>;

  constructor({ path, kind }: Test) {
    this.read = reader(path);
    this.kind = kind;
    this.buckets = kind === "equals" ? new Map() : new TextKeys(kind);
  }

  /** Only equality has keys that are not strings. */
  get byKey(): Pick<Map<Key, Bucket<T>>, "get"> & {
    set(key: Key, bucket: Bucket<T>): unknown;
    delete(key: Key): unknown;
  } {
    return this.buckets;
  }
}

/**
 * Files items by the equality, prefix and substring tests that their conditions require, so that the time of a
 * decision follows the rules that could match.
 */
export class RuleIndex<T> {
  readonly #root = new Bucket<T>();
  readonly #entries = new Map<T, Entry<T>>();
  #search = 0;

  /** Adding an item again replaces its condition. */
  add(item: T, { requirements }: Condition): void {
    this.delete(item);
    const entry = { item, requirements, search: 0 };
    this.#entries.set(item, entry);
    file(this.#root, entry, 0, 1);
  }

  delete(item: T): void {
    const entry = this.#entries.get(item);
    if (entry === undefined) return;
    this.#entries.delete(item);
    unfile(this.#root, entry, 0);
  }

  /** Each item at most once, in any order. An item is left out only if its condition is false or absent. */
  candidates(variables: Variables): readonly T[] {
    const items: T[] = [];
    this.#search++;
    this.#visit(this.#root, variables, items);
    return items;
  }

  #visit({ entries, branches }: Bucket<T>, variables: Variables, items: T[]): void {
    if (entries.size > 0) this.#take(entries, items);
    if (branches === undefined) return;
    for (const branch of branches.values()) {
      const value = branch.read(variables);
      if (value === undefined) {
        if (branch.entries.size <= MAX_ABSENT) this.#take(branch.entries, items);
      } else if (!this.#follow(branch, value, variables, items)) this.#take(branch.entries, items);
    }
  }

  /** False when the value does not say which buckets to visit. */
  #follow({ kind, buckets }: Branch<T>, value: Result, variables: Variables, items: T[]): boolean {
    if (buckets instanceof Map) {
      const key = keyOf(value);
      const bucket = key === undefined ? undefined : buckets.get(key);
      if (bucket !== undefined) this.#visit(bucket, variables, items);
      return !(value instanceof Unjudged);
    }
    if (typeof value !== "string") return false;
    const found: Bucket<T>[] = [];
    if (kind === "prefix") buckets.findAt(value, 0, found);
    else if (!buckets.findAnywhere(value, found)) return false;
    for (const bucket of found.length > 1 ? new Set(found) : found) this.#visit(bucket, variables, items);
    return true;
  }

  #take(entries: ReadonlySet<Entry<T>>, items: T[]): void {
    for (const entry of entries) {
      if (entry.search === this.#search) continue;
      entry.search = this.#search;
      items.push(entry.item);
    }
  }
}

function branchId({ kind, id }: Test): string {
  return `${kind} ${id}`;
}

function file<T>(bucket: Bucket<T>, entry: Entry<T>, depth: number, places: number): void {
  const tests = entry.requirements[depth];
  const deeper = places * (tests?.reduce((sum, { keys }) => sum + keys.length, 0) ?? 0);
  if (
    tests === undefined ||
    (depth > 0 && (bucket.entries.size < BUCKET_SIZE || deeper > Math.max(places, MAX_PLACES)))
  ) {
    bucket.entries.add(entry);
    return;
  }
  bucket.branches ??= new Map();
  for (const test of tests) {
    const branch = bucket.branches.get(branchId(test)) ?? new Branch<T>(test);
    bucket.branches.set(branchId(test), branch);
    branch.entries.add(entry);
    for (const key of test.keys) {
      const next = branch.byKey.get(key) ?? new Bucket<T>();
      branch.byKey.set(key, next);
      if (!next.entries.has(entry)) file(next, entry, depth + 1, deeper);
    }
  }
}

/** Removes whatever the entry leaves empty, so that an index that changes all day does not grow. */
function unfile<T>(bucket: Bucket<T>, entry: Entry<T>, depth: number): void {
  if (bucket.entries.delete(entry)) return;
  for (const test of entry.requirements[depth] ?? []) {
    const branch = bucket.branches?.get(branchId(test));
    if (branch === undefined) continue;
    for (const key of test.keys) {
      const next = branch.byKey.get(key);
      if (next === undefined) continue;
      unfile(next, entry, depth + 1);
      if (next.entries.size === 0 && !next.branches?.size) branch.byKey.delete(key);
    }
    branch.entries.delete(entry);
    if (branch.entries.size === 0) bucket.branches?.delete(branchId(test));
  }
}
