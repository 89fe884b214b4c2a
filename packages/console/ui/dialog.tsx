import { Trash2, X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef, useState } from "react";
import { submitting, TextArea } from "./form.tsx";
import { Failure } from "./layout.tsx";
import { Text } from "./text.tsx";

interface DialogProps {
  title: string;
  /** A sheet comes in from the side and holds a whole form or record. */
  kind: "sheet" | "prompt";
  onClose: () => void;
  children: ReactNode;
}

/** The browser's own modal dialog, which keeps the focus inside and gives it back. `data-first` takes it first. */
export function Dialog({ title, kind, onClose, children }: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("[data-first]")?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      className={kind}
      aria-labelledby={id}
      onCancel={(event) => {
        event.preventDefault();
        event.stopPropagation();
        onClose();
      }}
    >
      <div className="dialog-head">
        <h2 id={id}>
          <Text>{title}</Text>
        </h2>
        <button type="button" className="icon" aria-label="Close" onClick={onClose}>
          <X />
        </button>
      </div>
      {children}
    </dialog>
  );
}

interface ConfirmProps {
  /** What the button that opens it shows. */
  button: ReactNode;
  className?: string;
  title: string;
  /** The words of the button that does it. */
  verb: string;
  danger?: boolean;
  reason?: "optional" | "required";
  change: { error: Error | null; isPending: boolean; reset: () => void };
  onConfirm: (reason: string) => Promise<unknown>;
  children: ReactNode;
}

/** A button that asks before it acts. */
export function Confirm({
  button,
  className,
  title,
  verb,
  danger,
  reason,
  change,
  onConfirm,
  children,
}: ConfirmProps): ReactNode {
  const [open, setOpen] = useState(false);
  const close = (): void => {
    setOpen(false);
    change.reset();
  };
  // A failure leaves the dialog open, where `change.error` shows it.
  const confirm = submitting((field) => void onConfirm(field("reason")).then(close, () => undefined));
  return (
    <>
      <button type="button" className={className} onClick={() => setOpen(true)}>
        {button}
      </button>
      {open && (
        <Dialog kind="prompt" title={title} onClose={close}>
          <form onSubmit={confirm}>
            <div className="dialog-body">
              <p>{children}</p>
              {reason && (
                <TextArea
                  label={reason === "required" ? "Reason" : "Reason (optional)"}
                  hint="Kept in the journal."
                  name="reason"
                  rows={2}
                  maxLength={1000}
                  required={reason === "required"}
                  data-first
                />
              )}
              <Failure error={change.error} />
            </div>
            <div className="dialog-foot">
              <button type="button" onClick={close}>
                Cancel
              </button>
              <button className={danger ? "destroy" : "primary"} disabled={change.isPending}>
                {verb}
              </button>
            </div>
          </form>
        </Dialog>
      )}
    </>
  );
}

/** `verb` and `noun` make its words, as in "Delete this rule?". */
export function ConfirmRemoval({
  verb,
  noun,
  ...rest
}: { noun: string } & Pick<ConfirmProps, "verb" | "change" | "onConfirm" | "children">): ReactNode {
  const button = (
    <>
      <Trash2 /> {verb}
    </>
  );
  return (
    <Confirm
      button={button}
      className="danger"
      title={`${verb} this ${noun}?`}
      verb={`${verb} ${noun}`}
      danger
      {...rest}
    />
  );
}

interface SheetFormProps {
  onSubmit: Parameters<typeof submitting>[0];
  onCancel: () => void;
  change: { error: Error | null; isPending: boolean };
  /** The words of the button that saves. Left out, the form is only for reading. */
  verb: string | undefined;
  /** Other buttons, kept apart from that one. */
  others?: ReactNode;
  children: ReactNode;
}

export function SheetForm({ onSubmit, onCancel, change, verb, others, children }: SheetFormProps): ReactNode {
  const id = useId();
  return (
    <>
      <form id={id} className="dialog-body" onSubmit={submitting(onSubmit)}>
        {children}
      </form>
      <div className="dialog-foot">
        <Failure error={change.error} />
        <div className="others">{others}</div>
        <button type="button" onClick={onCancel}>
          {verb === undefined ? "Close" : "Cancel"}
        </button>
        {verb !== undefined && (
          <button form={id} className="primary" disabled={change.isPending}>
            {verb}
          </button>
        )}
      </div>
    </>
  );
}
