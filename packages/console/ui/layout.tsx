import type { UseQueryResult } from "@tanstack/react-query";
import { ArrowLeft, CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { failedWith } from "../api/call.ts";
import { plain, Text } from "./text.tsx";

interface PageProps {
  title: string;
  lead?: ReactNode;
  back?: { to: string; label: string };
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, lead, back, actions, children }: PageProps): ReactNode {
  return (
    <div className="page">
      <title>{`${plain(title)} · Interlock`}</title>
      <div className="page-head">
        <div>
          {back && (
            <Link className="back" to={back.to}>
              <ArrowLeft /> {back.label}
            </Link>
          )}
          <h1>
            <Text>{title}</Text>
          </h1>
          {lead && <div className="lead">{lead}</div>}
        </div>
        {actions && <div className="cluster">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

interface SectionProps {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}

export function Card({ title, aside, children }: SectionProps): ReactNode {
  return (
    <section className="card">
      <div className="card-head">
        <h2>{title}</h2>
        {aside}
      </div>
      <div className="card-body">{children}</div>
    </section>
  );
}

/** A part of a sheet or of a card. */
export function Section({ title, aside, children }: SectionProps): ReactNode {
  return (
    <section className="section">
      <div className="spread">
        <h3>{title}</h3>
        {aside}
      </div>
      {children}
    </section>
  );
}

/** Names and values. One with no value is left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  const given = Object.entries(of).filter(([, value]) => value !== undefined && value !== false && value !== "");
  return (
    <dl className="facts">
      {given.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{typeof value === "string" ? <Text>{value}</Text> : value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Stat({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="stat">
      <span>{label}</span>
      <strong>{children}</strong>
    </div>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      <p>{children}</p>
      {action}
    </div>
  );
}

const NOTICE_ICONS = { red: CircleAlert, amber: TriangleAlert, green: CircleCheck, blue: Info, grey: Info };

interface NoticeProps {
  tone: keyof typeof NOTICE_ICONS;
  action?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone, action, children }: NoticeProps): ReactNode {
  const Icon = NOTICE_ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === "red" ? "alert" : "status"}>
      <Icon />
      <div>{children}</div>
      {action}
    </div>
  );
}

export function Failure({ error, action }: { error: Error | null; action?: ReactNode }): ReactNode {
  if (error === null) return null;
  // A message that starts with a field's name keeps that name as it is.
  const message = error.message.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
  return (
    <Notice tone="red" action={action}>
      <Text>{message}</Text>
    </Notice>
  );
}

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}

/** The last answer stays on screen when a later read fails, under a notice that says so. */
export function Loaded<Data>({ query: { data, error, refetch }, children }: LoadedProps<Data>): ReactNode {
  const retry = (
    <button type="button" className="small" onClick={() => void refetch()}>
      Try again
    </button>
  );
  return (
    <>
      <Failure error={error} action={failedWith(error, "not_found") ? undefined : retry} />
      {data !== undefined ? children(data) : error === null && <Loading />}
    </>
  );
}

export function Loading(): ReactNode {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}
