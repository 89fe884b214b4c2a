import { OctagonPause } from "lucide-react";
import type { ReactNode } from "react";
import { IncidentService } from "#proto/incident";
import { SLOW_MS, useChange, useRead } from "../api/queries.ts";
import { useMay } from "../api/session.ts";
import { Confirm } from "../ui/dialog.tsx";
import { Notice } from "../ui/layout.tsx";
import { Text } from "../ui/text.tsx";

const { getStop, stopOrg, releaseOrg } = IncidentService.method;

export function StopButton(): ReactNode {
  const stop = useChange(stopOrg);
  const stopped = useRead(getStop, {}).data?.stopped;
  if (!useMay()(stopOrg) || stopped) return null;
  return (
    <Confirm
      button={
        <>
          <OctagonPause /> Stop all agents
        </>
      }
      className="danger"
      title="Stop every agent?"
      verb="Stop all agents"
      danger
      reason="optional"
      change={stop}
      onConfirm={(reason) => stop.mutateAsync({ reason: reason || undefined })}
    >
      Every action of every agent in this organisation is refused, from the next one on, until you release them.
    </Confirm>
  );
}

/** On every screen, since it explains whatever else is seen there. */
export function StopBanner(): ReactNode {
  const may = useMay();
  const { data } = useRead(getStop, may(getStop) ? {} : undefined, { every: SLOW_MS });
  const release = useChange(releaseOrg);
  if (!data?.stopped) return null;
  const action = may(releaseOrg) && (
    <Confirm
      button="Release"
      className="small"
      title="Let agents act again?"
      verb="Release all agents"
      reason="required"
      change={release}
      onConfirm={(reason) => release.mutateAsync({ reason })}
    >
      Agents that are in quarantine themselves stay there.
    </Confirm>
  );
  return (
    <Notice tone="red" action={action}>
      <strong>All agents are stopped.</strong> <Text>{data.quarantine?.reason}</Text>
    </Notice>
  );
}
