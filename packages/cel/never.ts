import { suggest } from "#core/suggest";
import { DATA_CLASSES } from "#detectors/classes";
import { typedField } from "./fields.ts";
import { children, type Node, ORDERINGS, qualifiedName, type Report } from "./tree.ts";
import { isList, numeric } from "./values.ts";

/** Refuses a comparison of a typed field with a constant that it can never hold. Runs once constants are known. */
export function checkConstants(node: Node, report: Report): void {
  if (node.kind === "call" && node.args[0] !== undefined && node.args[1] !== undefined) {
    const [left, right] = node.args;
    const [field, constant] = left.value === undefined ? [left, right] : [right, left];
    if (constant.value !== undefined) checkComparison(node.name, field, constant, report);
  }
  for (const child of children(node)) checkConstants(child, report);
}

function checkComparison(operator: string, field: Node, constant: Node, report: Report): void {
  const name = qualifiedName(field);
  const holdsClasses = operator === "@in" && (name === "firewall.classes" || name === "session.data_classes");
  const valid = holdsClasses ? DATA_CLASSES : typedField(field)?.oneOf;
  if (name?.endsWith(".injection") && typedField(field) && ORDERINGS.has(operator)) {
    if ((numeric(constant.value) ?? 0) > 1) report(constant, `${name} goes from 0 to 1`, "0.5 or more means injected");
  }
  if (valid === undefined) return;
  if (ORDERINGS.has(operator)) {
    const example = valid.slice(-2).map((word) => JSON.stringify(word));
    report(field, `this orders ${name} by the alphabet`, `list the values: ${name} in [${example.join(", ")}]`);
  }
  if (operator !== "_==_" && operator !== "_!=_" && operator !== "@in") return;
  for (const [index, value] of (isList(constant.value) ? constant.value : [constant.value]).entries()) {
    if (typeof value !== "string" || valid.includes(value)) continue;
    const hint =
      suggest(value, valid) ??
      (holdsClasses ? 'match several with exists(c, c.glob("secret.*"))' : `it is one of ${valid.join(", ")}`);
    const at = constant.kind === "list" ? constant.items[index] : undefined;
    report(at ?? constant, `${name} ${holdsClasses ? "never holds" : "is never"} ${JSON.stringify(value)}`, hint);
  }
}
