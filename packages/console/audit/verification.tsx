import { useQuery } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { AuditService, type Verification as Step } from "#proto/audit";
import { call } from "../api/call.ts";
import { Meter } from "../ui/badges.tsx";
import { counted, number } from "../ui/format.ts";
import { Card, Facts, Failure, Notice } from "../ui/layout.tsx";
import { Text } from "../ui/text.tsx";
import { Ago } from "../ui/time.tsx";

/** Checks the whole journal when the screen first opens. The result is kept, with its time, until it is asked for again. */
export function Verification(): ReactNode {
  const [progress, setProgress] = useState<Step>();
  const { data, error, isFetching, dataUpdatedAt, refetch } = useQuery({
    queryKey: ["verification"],
    staleTime: "static",
    gcTime: 600_000,
    retry: false,
    queryFn: async ({ signal }) => {
      setProgress(undefined);
      for (let after = 0n; ;) {
        const step = await call(AuditService.method.verifyJournal, { after }, signal);
        if (step.done) return step;
        setProgress(step);
        after = step.through;
      }
    },
  });
  const again = (
    <button className="small" onClick={() => void (isFetching || refetch())} aria-disabled={isFetching}>
      <RefreshCw /> Verify again
    </button>
  );
  return (
    <Card title="Verification" aside={again}>
      {isFetching ? (
        <div className="spend">
          <span className="muted">
            Verifying{progress ? ` record ${number(progress.through)} of ${number(progress.head)}` : "…"}
          </span>
          <Meter
            label="Verified"
            value={Number(progress?.through ?? 0)}
            max={Number(progress?.head ?? 1)}
            tone="blue"
          />
        </div>
      ) : error ? (
        <Failure error={error} />
      ) : (
        data && (
          <>
            {data.ok ? (
              <Notice tone="green">
                <strong>The journal is intact.</strong> {counted(data.through, "record")} verified.
              </Notice>
            ) : (
              <Notice tone="red">
                <strong>Verification failed at record {number(data.fault?.sequence ?? 0)}:</strong>{" "}
                <Text>{data.fault?.problem}</Text>.
              </Notice>
            )}
            <Facts
              of={{
                "Signed through": data.signedThrough > 0n ? `Record ${number(data.signedThrough)}` : "No record",
                "Not signed yet":
                  data.ok && data.through > data.signedThrough && counted(data.through - data.signedThrough, "record"),
                Checkpoints: !data.ok && `Reach record ${number(data.checkpointsReach)}`,
                Checked: <Ago at={new Date(dataUpdatedAt).toISOString()} />,
              }}
            />
          </>
        )
      )}
    </Card>
  );
}
