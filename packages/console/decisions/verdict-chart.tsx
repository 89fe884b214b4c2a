import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import Plot from "uplot";
import "uplot/dist/uPlot.min.css";
import { VERDICTS } from "#core/vocabulary";
import { AuditService, type VerdictCounts } from "#proto/audit";
import { call } from "../api/call.ts";
import { LIVE_MS } from "../api/queries.ts";
import { VERDICT_LOOKS } from "../ui/badges.tsx";
import { Segments } from "../ui/form.tsx";
import { counted, number, words } from "../ui/format.ts";
import { Failure } from "../ui/layout.tsx";
import { useDark } from "../ui/theme.ts";
import { Clock } from "../ui/time.tsx";
import { countOf } from "./counts.ts";

const HEIGHT = 168;
const BARS = 60;
const PERIODS = [
  ["300", "5 min"],
  ["3600", "1 h"],
  ["86400", "24 h"],
  ["604800", "7 d"],
] as const;
const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });
const TIME_OF_DAY = new Intl.DateTimeFormat(undefined, { timeStyle: "short", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

export function VerdictChart({
  verdict,
  onVerdict,
}: {
  verdict: string;
  onVerdict: (verdict: string) => void;
}): ReactNode {
  const [period, setPeriod] = useState<string>(PERIODS[0][0]);
  const [pointed, setPointed] = useState<number>();
  const seconds = Number(period);
  const { data, error } = useQuery({
    queryKey: ["timeline", period],
    queryFn: ({ signal }) =>
      call(
        AuditService.method.getTimeline,
        { since: new Date(Date.now() - seconds * 1000).toISOString(), step: seconds / BARS },
        signal,
      ),
    refetchInterval: Math.min(30, Math.max(2, seconds / 1000)) * LIVE_MS,
    placeholderData: (last) => last,
  });
  const steps = data?.steps ?? [];
  const step = pointed === undefined ? undefined : steps[pointed];
  const sum = (of: (counts: VerdictCounts) => number): number =>
    (step ? [step] : steps).reduce((total, each) => total + of(each), 0);
  return (
    <section className="card">
      <div className="card-head">
        <h2>
          {data
            ? counted(
                sum(({ total }) => Number(total)),
                "decision",
              )
            : "Decisions"}{" "}
          <span className="muted">
            {step?.name ? (
              <>
                at <Clock at={step.name} />
              </>
            ) : (
              "by all agents"
            )}
          </span>
        </h2>
        <Segments label="Period of the chart" value={period} onChange={setPeriod} options={PERIODS} />
      </div>
      <div className="card-body">
        <Failure error={error} />
        <div className="legend">
          {VERDICTS.map((each) => (
            <button key={each} aria-pressed={each === verdict} onClick={() => onVerdict(each === verdict ? "" : each)}>
              <span className="dot" data-tone={VERDICT_LOOKS[each].tone}>
                {words(each)}
              </span>
              <strong>{data ? number(sum((counts) => countOf(counts, each))) : "–"}</strong>
            </button>
          ))}
        </div>
        <Bars steps={steps} only={verdict} onPoint={setPointed} />
      </div>
    </section>
  );
}

interface BarsProps {
  steps: readonly VerdictCounts[];
  /** A verdict to draw alone, or empty. */
  only: string;
  onPoint: (index: number | undefined) => void;
}

/** Stacked by drawing running totals, the tallest first. */
function Bars({ steps, only, onPoint }: BarsProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const [plot, setPlot] = useState<Plot>();
  const dark = useDark();
  const columns = useMemo((): Plot.AlignedData => {
    const upTo = (counts: VerdictCounts, top: number): number =>
      VERDICTS.slice(0, top + 1).reduce(
        (total, each) => total + (only === "" || each === only ? countOf(counts, each) : 0),
        0,
      );
    const totals = VERDICTS.map((_, top) => steps.map((counts) => upTo(counts, top) || null));
    return [steps.map(({ name = "" }) => Date.parse(name) / 1000), ...totals.toReversed()];
  }, [steps, only]);

  useEffect(() => {
    const element = host.current;
    if (element === null) return;
    const made = new Plot(optionsFor(element, onPoint), [[], ...VERDICTS.map(() => [])], element);
    const resizes = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: HEIGHT }));
    resizes.observe(element);
    setPlot(made);
    return () => {
      resizes.disconnect();
      made.destroy();
    };
  }, [dark, onPoint]);
  useEffect(() => plot?.setData(columns), [plot, columns]);

  return (
    <div
      ref={host}
      className="chart"
      style={{ height: HEIGHT }}
      role="img"
      aria-label="Verdicts over time. The totals are above."
    />
  );
}

function optionsFor(element: HTMLElement, onPoint: BarsProps["onPoint"]): Plot.Options {
  /** A canvas knows no custom properties, so the page works each one out. */
  const colour = (property: string, tone: string = "grey"): string => {
    element.dataset["tone"] = tone;
    element.style.caretColor = `var(${property})`;
    return getComputedStyle(element).caretColor;
  };
  const axis = { stroke: colour("--muted"), font: "11px Inter, system-ui, sans-serif", ticks: { show: false } };
  return {
    width: element.clientWidth,
    height: HEIGHT,
    padding: [8, 12, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false } },
    hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? undefined)] },
    scales: {
      x: { range: (_, first, last) => [first - (last - first) / BARS / 2, last + (last - first) / BARS / 2] },
      y: { range: (_, _least, most) => [0, Math.max(4, most * 1.05)] },
    },
    axes: [
      {
        ...axis,
        size: 24,
        space: 72,
        grid: { show: false },
        incrs: [60, 120, 600, 1200, 1800, 10_800, 21_600, 43_200, 86_400, 172_800, 345_600],
        values: (_, ticks, _axis, _space, gap) =>
          ticks.map((tick) => (gap >= 86_400 ? DAY : TIME_OF_DAY).format(tick * 1000)),
      },
      {
        ...axis,
        size: 40,
        grid: { stroke: colour("--line"), width: 1 },
        incrs: Array.from({ length: 10 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat(),
        values: (_, ticks) => ticks.map((tick) => COMPACT.format(tick)),
      },
    ],
    series: [
      {},
      ...VERDICTS.toReversed().map((verdict) => ({
        fill: colour("--fill", VERDICT_LOOKS[verdict].tone),
        width: 0,
        points: { show: false },
        paths: Plot.paths.bars?.({ size: [0.72, 40] }),
      })),
    ],
  };
}
