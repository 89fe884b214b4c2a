import { useMutation } from "@tanstack/react-query";
import { Download, KeyRound } from "lucide-react";
import { type ReactNode, use, useEffect, useRef, useState } from "react";
import { AuditService } from "#proto/audit";
import { call } from "../api/call.ts";
import { CallerContext } from "../api/session.ts";
import { Meter } from "../ui/badges.tsx";
import { Card, Failure, Notice } from "../ui/layout.tsx";

const { exportJournal, listSigningKeys } = AuditService.method;
const KEY_FILE = "interlock-key.pem";

function download(name: string, parts: BlobPart[]): void {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  // The browser reads the blob after the click returns.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function Export(): ReactNode {
  const file = `${use(CallerContext)?.org}-journal.jsonl`;
  const [share, setShare] = useState(0);
  const running = useRef<AbortController>(undefined);
  useEffect(() => () => running.current?.abort(), []);
  const journal = useMutation({
    mutationFn: async () => {
      const { signal } = (running.current = new AbortController());
      // Blobs, which the browser can move to disk, because an export can be larger than a page's memory.
      const parts: Blob[] = [];
      setShare(0);
      for (let cursor: string | undefined; ;) {
        const part = await call(exportJournal, { cursor }, signal);
        parts.push(new Blob([part.text]));
        setShare(Number(part.through) / Math.max(1, Number(part.head)));
        if ((cursor = part.cursor) !== undefined) continue;
        download(file, parts);
        return part.sealed;
      }
    },
  });
  const keys = useMutation({
    mutationFn: async () =>
      download(
        KEY_FILE,
        (await call(listSigningKeys, {})).data.map(({ publicKey }) => `${publicKey.trim()}\n`),
      ),
  });
  return (
    <Card title="Export">
      <p className="muted">With the journal and the public key, an auditor can verify everything offline.</p>
      <pre className="command">{`interlock audit verify \\\n  --file ${file} \\\n  --key ${KEY_FILE}`}</pre>
      <div className="cluster">
        <button disabled={journal.isPending} onClick={() => journal.mutate()}>
          <Download /> Download the journal
        </button>
        <button onClick={() => keys.mutate()}>
          <KeyRound /> Public key
        </button>
      </div>
      {journal.isPending && <Meter label="Exported" value={share} max={1} tone="blue" />}
      {journal.data === false && (
        <Notice tone="red">The export has no seal, because the chain does not extend its last checkpoint.</Notice>
      )}
      <Failure error={journal.error ?? keys.error} />
    </Card>
  );
}
