import type { ReactNode } from "react";

/** What draws nothing, passes for a plain space, or reorders the text around it. Capturing, so that `split` keeps it. */
const HIDDEN = /((?![\n\t ])[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

export function codePoint(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}

export function hasHidden(text: string): boolean {
  return HIDDEN.test(text);
}

/** For where only a string will do, such as a title or an option. */
export function plain(text: string): string {
  return text
    .split(HIDDEN)
    .map((part, index) => (index % 2 === 0 ? part : `‹${codePoint(part)}›`))
    .join("");
}

/** Text that someone else wrote. It is isolated from its neighbours, and each hidden character is spelt out. */
export function Text({ children = "" }: { children: string | undefined }): ReactNode {
  return (
    <bdi dir="ltr">
      {children.split(HIDDEN).map((part, index) =>
        index % 2 === 0 ? (
          part
        ) : (
          <mark key={index} className="hidden-character" title="An invisible or direction-changing character">
            {codePoint(part)}
          </mark>
        ),
      )}
    </bdi>
  );
}

export function Code({ children }: { children: string | undefined }): ReactNode {
  return (
    <code>
      <Text>{children}</Text>
    </code>
  );
}
