import { lazy, type ReactNode, Suspense } from "react";
import { InterlockError, type Problem } from "#core/errors";
import { Failure } from "../ui/layout.tsx";
import { Text } from "../ui/text.tsx";
import type { CodeMirrorProps } from "./code-mirror.tsx";

/** Half of the console's code, which an approver on a phone never needs. */
const CodeMirror = lazy(async () => ({ default: (await import("./code-mirror.tsx")).CodeMirror }));

export function Editor(props: CodeMirrorProps): ReactNode {
  return (
    <div className="editor" data-language={props.language} data-invalid={props.problems.length > 0}>
      <Suspense>
        <CodeMirror {...props} />
      </Suspense>
    </div>
  );
}

const NONE: readonly Problem[] = [];

export function problemsOf(error: Error | null): readonly Problem[] {
  return error instanceof InterlockError && error.problems.length > 0 ? error.problems : NONE;
}

/** The editor's marks in words, for those who cannot hover over them. */
export function Problems({ error }: { error: Error | null }): ReactNode {
  const problems = problemsOf(error);
  if (problems.length === 0) return <Failure error={error} />;
  return (
    <ul className="problems" aria-label="Mistakes" aria-live="polite">
      {problems.map(({ line, column, message, hint }, index) => (
        <li key={index}>
          {line !== undefined && <code>{`${line}:${column ?? 1}`}</code>}
          <span>
            <Text>{message}</Text> <span className="muted">{hint !== undefined && <Text>{`(${hint})`}</Text>}</span>
          </span>
        </li>
      ))}
    </ul>
  );
}
