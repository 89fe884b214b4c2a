import { type DescField, type DescFile, type DescMessage, type DescMethod, hasOption } from "@bufbuild/protobuf";
import { ScalarType } from "@bufbuild/protobuf";
import { type GeneratedFile, getComments, type Printable } from "@bufbuild/protoplugin";
import { route } from "#proto/options";
import { type Direction, type FieldShape, isPresent, publicName, shapeOf } from "../shape.ts";

type Commented = DescMessage | DescField | DescMethod;

export function routedMethods(file: DescFile): DescMethod[] {
  return file.services.flatMap(({ methods }) => methods).filter((method) => hasOption(method, route));
}

export function printMessage(out: GeneratedFile, message: DescMessage, direction: Direction): void {
  printDoc(out, message, "");
  out.print(out.export("interface", publicName(message, direction)), " {");
  for (const field of shapeOf(message).fields) {
    const present = isPresent(field, direction);
    printDoc(out, field.desc, "  ");
    const type = fieldType(out, field, direction);
    out.print("  ", field.desc.localName, present ? [": ", type] : ["?: ", type, " | undefined"], ";");
  }
  out.print("}\n");
}

export function printMethods(out: GeneratedFile, name: string, methods: DescMethod[]): void {
  out.print(out.export("interface", name), " {");
  for (const method of methods) {
    printDoc(out, method, "  ");
    const [input, output] = [reference(out, method.input, "input"), reference(out, method.output, "output")];
    out.print("  ", method.localName, ": { input: ", input, "; output: ", output, " };");
  }
  out.print("}\n");
}

export function printComments(out: GeneratedFile, name: string, messages: DescMessage[], methods: DescMethod[]): void {
  out.print(out.export("const", name), " = {");
  for (const desc of [...methods, ...messages.flatMap((message) => [message, ...message.fields])]) {
    const comment = commentOf(desc);
    if (comment !== "") out.print("  ", JSON.stringify(desc.toString()), ": ", JSON.stringify(comment), ",");
  }
  out.print("};");
}

function fieldType(out: GeneratedFile, field: FieldShape, direction: Direction): Printable {
  const type = valueType(out, field, direction);
  if (field.desc.fieldKind === "list") return [direction === "input" ? "ReadonlyArray<" : "Array<", type, ">"];
  return field.desc.fieldKind === "map" ? ["Record<string, ", type, ">"] : type;
}

function valueType(out: GeneratedFile, { desc, rules }: FieldShape, direction: Direction): Printable {
  if (desc.message !== undefined) return reference(out, desc.message, direction);
  if (rules.json) {
    // An action's parameters are an object wherever they appear.
    const isParams = desc.name === "params";
    if (direction === "input") return isParams ? "object" : "unknown";
    return out.import(isParams ? "JsonObject" : "Json", "#json/value", true);
  }
  if (rules.choices.length > 0) return rules.choices.map((choice) => JSON.stringify(choice)).join(" | ");
  if (desc.scalar === ScalarType.STRING) return "string";
  return desc.scalar === ScalarType.BOOL ? "boolean" : "number";
}

function reference(out: GeneratedFile, message: DescMessage, direction: Direction): Printable {
  return out.import(publicName(message, direction), `./${message.file.name}_plain.js`, true);
}

function printDoc(out: GeneratedFile, desc: Commented, indent: string): void {
  const comment = commentOf(desc);
  if (comment !== "") out.print(`${indent}/** ${comment.replaceAll("*/", "*\\/")} */`);
}

function commentOf(desc: Commented): string {
  return (getComments(desc).leading ?? "").trim().replace(/\s+/g, " ");
}
