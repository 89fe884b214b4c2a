import { Check, Copy, Search } from "lucide-react";
import { type ComponentProps, type ReactNode, type SubmitEvent, useId, useState } from "react";
import { plain } from "./text.tsx";

interface Labelled {
  label: string;
  hint?: ReactNode;
}

type Control = { id: string; "aria-describedby": string | undefined };

function Field({ label, hint, children }: Labelled & { children: (control: Control) => ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Input({ label, hint, ...input }: Labelled & ComponentProps<"input">): ReactNode {
  return <Field {...{ label, hint }}>{(control) => <input autoComplete="off" {...control} {...input} />}</Field>;
}

export function TextArea({ label, hint, ...area }: Labelled & ComponentProps<"textarea">): ReactNode {
  return <Field {...{ label, hint }}>{(control) => <textarea rows={3} {...control} {...area} />}</Field>;
}

/** Each value with the words that stand for it. */
export type Options = readonly (readonly [value: string, label: string])[];

export function OptionList({ of }: { of: Options }): ReactNode {
  return of.map(([value, label]) => (
    <option key={value} value={value}>
      {plain(label)}
    </option>
  ));
}

export function Select({
  label,
  hint,
  options,
  ...select
}: Labelled & { options: Options } & ComponentProps<"select">): ReactNode {
  return (
    <Field {...{ label, hint }}>
      {(control) => (
        <select {...control} {...select}>
          <OptionList of={options} />
        </select>
      )}
    </Field>
  );
}

interface Chosen {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

export function SearchBox({ label, value, onChange, list }: Chosen & { list?: string }): ReactNode {
  return (
    <span className="search">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        {...{ value, list }}
        onChange={(event) => onChange(event.target.value)}
      />
    </span>
  );
}

/** Radio buttons that look like one control, so the arrow keys work as they always do. */
export function Segments({ label, value, onChange, options }: Chosen & { options: Options }): ReactNode {
  const name = useId();
  return (
    <div className="segments" role="radiogroup" aria-label={label}>
      {options.map(([option, text]) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {text}
        </label>
      ))}
    </div>
  );
}

/** A handler for `onSubmit` that is given the trimmed text of each named control. */
export function submitting(
  handle: (field: (name: string) => string) => void,
): (event: SubmitEvent<HTMLFormElement>) => void {
  return (event) => {
    event.preventDefault();
    event.stopPropagation();
    const data = new FormData(event.currentTarget);
    handle((name) => ((data.get(name) as string | null) ?? "").trim());
  };
}

/** Browsers have a clipboard only on loopback and over HTTPS. */
export function CopyButton({ label, text }: { label: string; text: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  if (!window.isSecureContext) return null;
  const copy = (): void => void navigator.clipboard.writeText(text).then(() => setCopied(true));
  return (
    <button
      type="button"
      className="icon small"
      aria-label={copied ? "Copied" : label}
      title={label}
      onClick={copy}
      onBlur={() => setCopied(false)}
    >
      {copied ? <Check /> : <Copy />}
    </button>
  );
}
