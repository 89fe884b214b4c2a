import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Text } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { formatProblem, type Problem } from "#core/errors";
import type { SeenTool } from "#proto/replay";
import { cel, completeCondition } from "./cel.ts";
import { LOOKS } from "./looks.ts";

export interface CodeMirrorProps {
  label: string;
  language: "cel" | "yaml";
  value: string;
  /** Left out, the text is only for reading. */
  onChange: ((value: string) => void) | undefined;
  /** Of `value` as it stands. */
  problems: readonly Problem[];
  example?: string;
  tools?: readonly SeenTool[];
}

export function CodeMirror({
  label,
  language,
  value,
  onChange,
  problems,
  example = "",
  tools = [],
}: CodeMirrorProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  /** What was typed and has yet to come back as `value`. By then more may have been typed, which must not be undone. */
  const echoes = useRef<string[]>([]);
  const changed = useEffectEvent((text: string) => {
    if (text !== value) echoes.current.push(text);
    onChange?.(text);
  });
  const seenTools = useEffectEvent(() => tools);
  const readOnly = onChange === undefined;

  useEffect(() => {
    // In a shadow root CodeMirror adopts its style sheet. Elsewhere it writes a <style>, which the security policy refuses.
    const root = host.current?.shadowRoot ?? host.current?.attachShadow({ mode: "open" });
    const editor = new EditorView({
      root,
      parent: root,
      doc: value,
      extensions: [
        LOOKS,
        history(),
        highlightSpecialChars(),
        bracketMatching(),
        placeholder(example),
        EditorState.readOnly.of(readOnly),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && changed(state.doc.toString())),
        // Tab takes a completion if one is offered, and otherwise leaves the editor as it leaves any field.
        keymap.of([
          { key: "Tab", run: acceptCompletion },
          ...closeBracketsKeymap,
          ...defaultKeymap,
          ...historyKeymap,
          ...lintKeymap,
        ]),
        language === "yaml"
          ? [yaml(), indentOnInput(), lineNumbers(), lintGutter()]
          : [
              cel,
              EditorView.lineWrapping,
              closeBrackets(),
              autocompletion({ icons: false, override: [(at) => completeCondition(at, seenTools())] }),
            ],
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, language, example, readOnly]);

  useEffect(() => {
    const editor = view.current;
    const echo = echoes.current.lastIndexOf(value);
    echoes.current = echo < 0 ? [] : echoes.current.slice(echo + 1);
    if (echo >= 0 || editor === null || editor.state.doc.eq(editor.state.toText(value))) return;
    editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: value } });
  }, [value]);

  useEffect(() => {
    const editor = view.current;
    editor?.dispatch(
      setDiagnostics(
        editor.state,
        problems.map((problem) => markOf(problem, editor.state.doc)),
      ),
    );
  }, [problems]);

  return <div ref={host} />;
}

/** A problem has only a start, so its mark runs to the end of the word there. */
function markOf({ line = 1, column = 1, ...problem }: Problem, doc: Text): Diagnostic {
  const { from: start, text } = doc.line(Math.min(line, doc.lines));
  const offset = Math.max(0, Math.min(column, text.length) - 1);
  const length = /^(?:"[^"]*"|[\w.-]+|.?)/.exec(text.slice(offset))?.[0].length ?? 0;
  return { from: start + offset, to: start + offset + length, severity: "error", message: formatProblem(problem) };
}
