import type { ArgumentSource } from "#arguments/arguments";
import { MASK_PATTERN } from "#detectors/mask";
import type { Json, JsonObject } from "#json/value";

const MASKS = new RegExp(MASK_PATTERN, "g");
/** The text that an edit replaces. The edit fails unless the file holds it. */
const REPLACED = /^old_?(string|str|text)$/i;

export const WRITES_MASK_REASON: string =
  "it would write a mask such as [REDACTED:…] into a file, in the place of a real value. " +
  "Leave the masked values as they are, and edit only the text around them.";

/**
 * Whether running `action` with `params` would put a mask in a file, in the place of the real value. An edit may keep
 * the masks that the file already holds.
 */
export async function writesMask(
  action: ArgumentSource & { params: JsonObject },
  params: JsonObject,
): Promise<boolean> {
  const written = countMasks(params, false);
  if (written === 0 || written <= countMasks(action.params, true)) return false;
  const { ActionArguments } = await import("#arguments/arguments");
  return new ActionArguments({ ...action, params }).written_paths.length > 0;
}

function countMasks(value: Json, inReplaced: boolean, key: string = ""): number {
  if (typeof value === "string") return REPLACED.test(key) === inReplaced ? (value.match(MASKS)?.length ?? 0) : 0;
  if (typeof value !== "object" || value === null) return 0;
  return Object.entries(value).reduce((sum, [name, item]) => sum + countMasks(item, inReplaced, name), 0);
}
