import { CircleCheck } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Text } from "./text.tsx";

const SHOWN_MS = 4000;
let show: ((toast: { message: string }) => void) | undefined;

/** Says that something worked. A failure is shown where it happened instead, and stays. */
export function toast(message: string): void {
  show?.({ message });
}

export function Toasts(): ReactNode {
  const [current, setCurrent] = useState<{ message: string }>();
  useEffect(() => {
    show = setCurrent;
    const timer = setTimeout(() => setCurrent(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [current]);
  return (
    <div className="toasts" role="status">
      {current && (
        <p>
          <CircleCheck /> <Text>{current.message}</Text>
        </p>
      )}
    </div>
  );
}
