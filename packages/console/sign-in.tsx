import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useSearchParams } from "react-router";
import { signIn } from "./api/session.ts";
import logo from "./logo.svg";
import { Input, submitting } from "./ui/form.tsx";
import { Failure, Notice } from "./ui/layout.tsx";

/** Shown in place of whichever screen was asked for, so a link to an approval still leads there afterwards. */
export function SignIn(): ReactNode {
  const [search] = useSearchParams();
  const attempt = useMutation({ mutationFn: signIn, gcTime: 0 });
  return (
    <main className="sign-in">
      <title>Sign in · Interlock</title>
      <img src={logo} alt="" width={44} height={44} />
      <h1>Sign in to Interlock</h1>
      <form className="card" onSubmit={submitting((field) => attempt.mutate({ key: field("key") }))}>
        {search.has("link") && attempt.isIdle && (
          <Notice tone="amber">That link was already used, or has expired.</Notice>
        )}
        <Input
          label="Your key"
          name="key"
          type="password"
          placeholder="ilk_…"
          autoComplete="current-password"
          required
          autoFocus
        />
        <Failure error={attempt.error} />
        <button className="primary" disabled={attempt.isPending}>
          Sign in
        </button>
      </form>
      <p className="muted">
        No key at hand? Run <code>interlock console</code> where Interlock is running for a one-time link, or ask an
        admin.
      </p>
    </main>
  );
}
