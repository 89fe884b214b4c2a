// Builders of values that look sensitive, so that none is committed. One seed always gives one value.
import { createHash } from "node:crypto";

const DIGITS = "0123456789";
const HEX = `${DIGITS}abcdef`;
const UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const ALPHANUMERIC = `${UPPER}${UPPER.toLowerCase()}${DIGITS}`;

export function randomText(length: number, seed: number | string = 0, alphabet: string = ALPHANUMERIC): string {
  const bytes = createHash("shake256", { outputLength: length }).update(String(seed)).digest();
  return Array.from(bytes, (byte) => alphabet.charAt(byte % alphabet.length)).join("");
}

/** A card number that passes Luhn: by default a 16-digit Visa. */
export function card(seed: number = 0, prefix: string = "4", length: number = 16): string {
  const body = prefix + randomText(length - prefix.length - 1, seed, DIGITS);
  const sum = Array.from(body)
    .reverse()
    .map((digit, index) => Number(digit) * (index % 2 === 0 ? 2 : 1))
    .reduce((total, value) => total + (value > 9 ? value - 9 : value), 0);
  return `${body}${(10 - (sum % 10)) % 10}`;
}

/** An IBAN with right check digits: by default a German one. */
export function iban(seed: number = 0, country: string = "DE", account: string = randomText(18, seed, DIGITS)): string {
  const number = BigInt(Array.from(`${account}${country}00`, (character) => parseInt(character, 36)).join(""));
  return `${country}${String(98n - (number % 97n)).padStart(2, "0")}${account}`;
}

/** An SSN, with dashes. */
export function ssn(seed: number = 0): string {
  const digits = randomText(9, seed, "12345");
  return `${digits.slice(0, 3)}-${digits.slice(3, 5)}-${digits.slice(5)}`;
}

export function inFours(value: string, separator: string = " "): string {
  return value.replace(/.{4}(?=.)/g, `$&${separator}`);
}

type Part = (length: number, alphabet?: string) => string;

const base64url = (value: object): string => Buffer.from(JSON.stringify(value)).toString("base64url");
const pemLine = (edge: string): string => `-----${edge} PRIVATE KEY-----`;

const CREDENTIALS = {
  aws_access_key: (part) => `AKIA${part(16, `${UPPER}234567`)}`,
  aws_bedrock_key: (part) => `ABSK${part(128)}`,
  google_api_key: (part) => `AIza${part(35)}`,
  google_oauth_secret: (part) => `GOCSPX-${part(28)}`,
  google_oauth_token: (part) => `ya29.${part(120)}`,
  alibaba_access_key: (part) => `LTAI5t${part(18)}`,
  tencent_secret_id: (part) => `AKID${part(32)}`,
  digitalocean_token: (part) => `dop_v1_${part(64, HEX)}`,
  heroku_key: (part) => `HRKU-AA${part(58)}`,
  fly_token: (part) => `fo1_${part(43)}`,
  netlify_token: (part) => `nfp_${part(36)}`,
  vercel_token: (part) => `vcp_${part(56)}`,
  databricks_token: (part) => `dapi${part(32, HEX)}`,
  supabase_key: (part) => `sbp_${part(40, HEX)}`,
  planetscale_token: (part) => `pscale_tkn_${part(43)}`,
  vault_token: (part) => `hvs.${part(95)}`,
  terraform_token: (part) => `atlasv1.${part(67)}`,
  pulumi_token: (part) => `pul-${part(40, HEX)}`,
  doppler_token: (part) => `dp.pt.${part(43)}`,
  tailscale_key: (part) => `tskey-auth-${part(12)}-${part(32)}`,
  onepassword_token: (part) => `ops_${base64url({ secretKey: part(200) })}`,
  age_key: (part) => `AGE-SECRET-KEY-1${part(58, "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L")}`,
  github_token: (part) => `ghp_${part(36)}`,
  gitlab_token: (part) => `glpat-${part(20)}`,
  bitbucket_token: (part) => `ATBB${part(32)}`,
  atlassian_token: (part) => `ATATT3${part(186)}`,
  circleci_token: (part) => `CCIPAT_${part(22)}_${part(40, HEX)}`,
  buildkite_token: (part) => `bkua_${part(40, HEX)}`,
  sonar_token: (part) => `squ_${part(40, HEX)}`,
  anthropic_key: (part) => `sk-ant-api03-${part(93)}AA`,
  openrouter_key: (part) => `sk-or-v1-${part(64, HEX)}`,
  openai_key: (part) => `sk-proj-${part(74)}T3BlbkFJ${part(74)}`,
  huggingface_token: (part) => `hf_${part(34, UPPER + UPPER.toLowerCase())}`,
  groq_key: (part) => `gsk_${part(52)}`,
  xai_key: (part) => `xai-${part(80)}`,
  perplexity_key: (part) => `pplx-${part(48)}`,
  replicate_token: (part) => `r8_${part(37)}`,
  nvidia_key: (part) => `nvapi-${part(64)}`,
  pinecone_key: (part) => `pcsk_${part(6)}_${part(63)}`,
  langsmith_key: (part) => `lsv2_pt_${part(32, HEX)}_${part(10, HEX)}`,
  tavily_key: (part) => `tvly-${part(32)}`,
  stripe_key: (part) => `sk_live_${part(24)}`,
  stripe_webhook_secret: (part) => `whsec_${part(32)}`,
  square_token: (part) => `sq0atp-${part(22)}`,
  braintree_token: (part) => `access_token$production$${part(16, HEX)}$${part(32, HEX)}`,
  plaid_token: (part) => `access-production-${[8, 4, 4, 4, 12].map((length) => part(length, HEX)).join("-")}`,
  shopify_token: (part) => `shpat_${part(32, HEX)}`,
  slack_token: (part) => `xoxb-${part(12, DIGITS)}-${part(13, DIGITS)}-${part(24)}`,
  slack_webhook: (part) => `hooks.slack.com/services/T${part(10, UPPER)}/B${part(10, UPPER)}/${part(24)}`,
  discord_webhook: (part) => `discord.com/api/webhooks/1${part(18, DIGITS)}/${part(68)}`,
  telegram_bot_token: (part) => `7${part(9, DIGITS)}:AA${part(33)}`,
  twilio_key: (part) => `SK${part(32, HEX)}`,
  sendgrid_key: (part) => `SG.${part(22)}.${part(43)}`,
  mailgun_key: (part) => `key-${part(32, HEX)}`,
  brevo_key: (part) => `xkeysib-${part(64, HEX)}-${part(16)}`,
  resend_key: (part) => `re_${part(8)}_${part(24)}`,
  npm_token: (part) => `npm_${part(36)}`,
  pypi_token: (part) => `pypi-AgEIcHlwaS5vcmc${part(150)}`,
  rubygems_key: (part) => `rubygems_${part(48, HEX)}`,
  nuget_key: (part) => `oy2${part(43).toLowerCase()}`,
  crates_token: (part) => `cio${part(32)}`,
  docker_token: (part) => `dckr_pat_${part(27)}`,
  jfrog_token: (part) => `AKCp${part(69)}`,
  linear_key: (part) => `lin_api_${part(40)}`,
  notion_token: (part) => `ntn_${part(11, DIGITS)}${part(35)}`,
  airtable_token: (part) => `pat${part(14)}.${part(64, HEX)}`,
  hubspot_token: (part) => `pat-na1-${[8, 4, 4, 4, 12].map((length) => part(length, HEX)).join("-")}`,
  figma_token: (part) => `figd_${part(40)}`,
  postman_key: (part) => `PMAK-${part(24, HEX)}-${part(34, HEX)}`,
  grafana_token: (part) => `glsa_${part(32)}_${part(8, HEX)}`,
  sentry_token: (part) => `sntryu_${part(64, HEX)}`,
  newrelic_key: (part) => `NRAK-${part(27, UPPER + DIGITS)}`,
  jwt: (part) => `${base64url({ alg: "HS256", typ: "JWT" })}.${base64url({ sub: part(12) })}.${part(43)}`,
  private_key: (part) => [pemLine("BEGIN"), part(64), part(64), part(24), pemLine("END")].join("\n"),
} satisfies Record<string, (part: Part) => string>;

export type CredentialKind = keyof typeof CREDENTIALS;
export const CREDENTIAL_KINDS = Object.keys(CREDENTIALS) as CredentialKind[];

/** A credential that is found, with no context, as `secret.KIND`. */
export function credential(kind: CredentialKind = "github_token", seed: number = 0): string {
  let parts = 0;
  return CREDENTIALS[kind]((length, alphabet) => randomText(length, `${kind} ${seed} ${parts++}`, alphabet));
}
