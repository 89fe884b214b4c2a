import { InterlockError } from "#core/errors";

/**
 * Throws if `params` hold something whose content JSON leaves out, such as a `Map`, a stream or a `Response`. Rules
 * would see `{}`, and the content would go through unjudged.
 */
export function checkReadable(params: unknown): void {
  const seen = new Set<unknown>([params]);
  for (const value of seen) {
    if (typeof value !== "object" || value === null || "toJSON" in value || ArrayBuffer.isView(value)) continue;
    if (hidesContent(value)) {
      throw new InterlockError(
        "invalid",
        "params: must be JSON data, with no Map, Set, stream, Blob or Response in it",
      );
    }
    for (const item of Object.values(value)) if (typeof item === "object") seen.add(item);
  }
}

function hidesContent(value: object): boolean {
  if (Array.isArray(value)) return false;
  return (
    Symbol.iterator in value ||
    Symbol.asyncIterator in value ||
    ("arrayBuffer" in value && typeof value.arrayBuffer === "function")
  );
}
