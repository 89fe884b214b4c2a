import { connect } from "#sdk/connect";
import type { HttpSettings } from "#sdk/settings";

/** A link that signs one browser in to the console with this key. The key itself is never in it. */
export async function signInLink({ url, key }: HttpSettings): Promise<{ url: string; expires_at: string }> {
  const interlock = await connect({ url, key, retries: 3 });
  const { code, expiresAt } = await interlock.api
    .createSignInCode({ key: key.trim() })
    .finally(() => interlock.close());
  return { url: `${url.replace(/\/$/, "")}/#/sign-in/${code}`, expires_at: expiresAt };
}
