import { type ReactNode, useMemo, useState } from "react";
import type { Finding } from "#proto/common";
import { Badge } from "./badges.tsx";
import { counted } from "./format.ts";
import { Notice } from "./layout.tsx";
import { paramRows } from "./param-rows.ts";
import { Code, hasHidden, Text } from "./text.tsx";

/** Parameters can be 4 MiB. Whatever is not yet on screen is always counted beside a button that shows it. */
const ROWS_AT_ONCE = 100;
const CHARACTERS_AT_ONCE = 2000;

export function Params({ json }: { json: string }): ReactNode {
  const rows = useMemo(() => paramRows(json), [json]);
  const hides = useMemo(() => rows.some(({ path, value }) => hasHidden(path) || hasHidden(value)), [rows]);
  const [shown, setShown] = useState(ROWS_AT_ONCE);
  if (rows.length === 0) return <p className="muted">This action has no parameters.</p>;
  return (
    <>
      {hides && (
        <Notice tone="amber">
          These parameters hold invisible or direction-changing characters. Each is shown by its code.
        </Notice>
      )}
      <dl className="params">
        {rows.slice(0, shown).map(({ path, value, isString }, index) => (
          <div key={index}>
            <dt>
              <Long text={path} />
            </dt>
            <dd data-string={isString}>
              <Long text={value} />
            </dd>
          </div>
        ))}
      </dl>
      {rows.length > shown && (
        <button type="button" className="small more" onClick={() => setShown(shown * 4)}>
          Show more: {counted(rows.length - shown, "value")} not shown
        </button>
      )}
    </>
  );
}

function Long({ text }: { text: string }): ReactNode {
  const [shown, setShown] = useState(CHARACTERS_AT_ONCE);
  return (
    <>
      <Text>{text.slice(0, shown)}</Text>
      {text.length > shown && (
        <button type="button" className="small more" onClick={() => setShown(shown * 4)}>
          Show more: {counted(text.length - shown, "character")} not shown
        </button>
      )}
    </>
  );
}

export function Findings({ of }: { of: readonly Pick<Finding, "class" | "path">[] }): ReactNode {
  return (
    <ul className="lines">
      {of.map((finding, index) => (
        <li key={index}>
          <Badge tone={finding.class.startsWith("secret.") ? "red" : "blue"}>{finding.class}</Badge>
          <span className="muted">in</span> <Code>{finding.path}</Code>
        </li>
      ))}
    </ul>
  );
}
