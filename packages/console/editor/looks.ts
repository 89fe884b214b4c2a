import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

/** Custom properties reach into the shadow root, so the editor follows the page's theme. */
export const LOOKS: Extension = [
  EditorView.theme({
    "&": { fontSize: "var(--editor-font)", height: "var(--editor-height, auto)", overflowWrap: "normal" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--mono)", fontVariantLigatures: "none", lineHeight: "1.65" },
    ".cm-content": { minHeight: "86px", padding: "10px 0", caretColor: "var(--text)" },
    ".cm-line": { padding: "0 12px" },
    ".cm-placeholder": { color: "var(--muted)" },
    ".cm-gutters": { background: "var(--surface)", border: "none", color: "var(--muted)", paddingLeft: "8px" },
    ".cm-tooltip": {
      background: "var(--surface)",
      border: "1px solid var(--line-strong)",
      borderRadius: "8px",
      boxShadow: "var(--lifted)",
      overflow: "hidden",
    },
    ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)", maxHeight: "16em" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "5px 10px" },
    ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent-soft)", color: "var(--text)" },
    ".cm-completionMatchedText": { textDecoration: "none", fontWeight: "700" },
    ".cm-completionDetail": { color: "var(--muted)", fontStyle: "normal", marginLeft: "1.5em" },
    ".cm-lintRange-error": {
      backgroundImage: "none",
      textDecoration: "underline wavy var(--red)",
      textUnderlineOffset: "4px",
    },
    ".cm-panels": { background: "var(--sunken)", color: "var(--text)" },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.string, color: "var(--green)" },
      { tag: [tags.number, tags.atom], color: "var(--orange)" },
      { tag: [tags.variableName, tags.definition(tags.propertyName)], color: "var(--blue)" },
      { tag: [tags.keyword, tags.operator, tags.labelName], color: "var(--purple)" },
      { tag: tags.comment, color: "var(--muted)" },
    ]),
  ),
];
