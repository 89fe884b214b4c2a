import { Timer } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { duration } from "./format.ts";

const FULL = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const URGENT_SECONDS = 120;

export function useNow(everyMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

/** A value, once it has stopped changing. */
export function useSettled<Value>(value: Value, ms: number = 250): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}

export function Moment({ at }: { at: string }): ReactNode {
  return <time dateTime={at}>{FULL.format(new Date(at))}</time>;
}

/** The time of day, with the day unless it is today. */
export function Clock({ at }: { at: string }): ReactNode {
  const date = new Date(at);
  const day = date.toDateString() === new Date().toDateString() ? "" : `${DAY.format(date)}, `;
  return <time dateTime={at}>{day + CLOCK.format(date)}</time>;
}

export function Ago({ at }: { at: string }): ReactNode {
  const seconds = (useNow(15_000) - Date.parse(at)) / 1000;
  return (
    <time dateTime={at} title={FULL.format(new Date(at))}>
      {seconds < 60 ? "just now" : `${duration(seconds)} ago`}
    </time>
  );
}

export function TimeLeft({ until }: { until: string }): ReactNode {
  const seconds = Math.max(0, Math.floor((Date.parse(until) - useNow(1000)) / 1000));
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  return (
    <time className="time-left" data-urgent={seconds < URGENT_SECONDS} dateTime={until}>
      <Timer />
      {seconds < 3600 ? clock : duration(seconds)} left
    </time>
  );
}
