import type { ReactNode } from "react";
import { Page } from "../ui/layout.tsx";
import { Export } from "./export.tsx";
import { Report } from "./report.tsx";
import { Verification } from "./verification.tsx";

export function AuditPage(): ReactNode {
  return (
    <Page title="Audit" lead="Every decision and change is chained and signed, so tampering shows.">
      <div className="columns">
        <Verification />
        <Export />
      </div>
      <Report />
    </Page>
  );
}
