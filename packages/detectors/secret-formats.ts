/** A credential that its issuer marks with a prefix. */
export interface SecretFormat {
  kind: string;
  prefixes: readonly string[];
  /** What follows the prefix. It must match or fail in bounded time, or else consume all that it read. */
  body: RegExp;
  /** The prefix also starts ordinary names, so the body must look random. */
  ambiguous: boolean;
}

function format(kind: string, prefixes: string, body: RegExp, ambiguous: boolean = false): SecretFormat {
  return { kind, prefixes: prefixes.split(" "), body, ambiguous };
}

const AMBIGUOUS = true;

/** Where two formats share a prefix, the earlier is tried first. */
export const SECRET_FORMATS: readonly SecretFormat[] = [
  // Cloud and infrastructure
  format("aws_access_key", "AKIA ASIA ABIA ACCA", /[A-Z0-9]{16}/),
  format("aws_bedrock_key", "ABSK", /[A-Za-z0-9+/]{100,}={0,2}/),
  format("google_api_key", "AIza", /[\w-]{35}/),
  format("google_oauth_secret", "GOCSPX-", /[\w-]{28}/),
  format("google_oauth_token", "ya29.", /[\w-][\w.-]{28,}[\w-]/),
  format("alibaba_access_key", "LTAI", /[A-Za-z0-9]{12,20}/, AMBIGUOUS),
  format("tencent_secret_id", "AKID", /[A-Za-z0-9]{32}/, AMBIGUOUS),
  format("digitalocean_token", "dop_v1_ doo_v1_ dor_v1_", /[a-f0-9]{64}/),
  format("heroku_key", "HRKU-", /[\w-]{36,}/),
  format("fly_token", "fo1_ fm1a_ fm1r_ fm2_", /[\w+/-]{43,}={0,2}/, AMBIGUOUS),
  format("netlify_token", "nfp_", /[A-Za-z0-9]{36}/),
  format("vercel_token", "vcp_ vci_ vca_ vcr_ vck_", /[A-Za-z0-9]{24,}/, AMBIGUOUS),
  format("databricks_token", "dapi", /[a-f0-9]{32}(?:-\d)?/),
  format("supabase_key", "sbp_ sb_secret_", /[\w-]{30,}/, AMBIGUOUS),
  format("planetscale_token", "pscale_tkn_ pscale_pw_ pscale_oauth_", /[\w-]{32,}/),
  format("vault_token", "hvs. hvb. hvr.", /[\w-]{24,}/, AMBIGUOUS),
  format("terraform_token", "atlasv1.", /[\w=-]{60,}/),
  format("pulumi_token", "pul-", /[a-f0-9]{40}/),
  format("doppler_token", "dp.pt. dp.st. dp.sa. dp.ct.", /(?:[\w-]{2,35}\.)?[A-Za-z0-9]{40,44}/),
  format("tailscale_key", "tskey-", /[A-Za-z0-9-]{24,}/, AMBIGUOUS),
  format("onepassword_token", "ops_eyJ", /[\w+/-]{100,}={0,2}/),
  format("age_key", "AGE-SECRET-KEY-1", /[A-Z0-9]{58}/),
  // Source hosting and delivery
  format("github_token", "ghp_ gho_ ghu_ ghs_ ghr_", /[A-Za-z0-9]{30,}/),
  format("github_token", "github_pat_", /\w{50,}/),
  format(
    "gitlab_token",
    "glpat- gldt- glrt- glptt- glcbt- gloas- glsoat- glft- glimt- glagent-",
    /[\w-]{20,}(?:\.\w\w\.\w{9})?/,
  ),
  format("bitbucket_token", "ATBB", /[A-Za-z0-9]{28,32}/, AMBIGUOUS),
  format("atlassian_token", "ATATT3 ATCTT3", /[\w=-]{100,}/),
  format("circleci_token", "CCIPAT_ CCIPRJ_", /\w{50,}/),
  format("buildkite_token", "bkua_", /[a-f0-9]{40}/),
  format("sonar_token", "squ_ sqp_ sqa_", /[a-f0-9]{40}/),
  // Model providers
  format("anthropic_key", "sk-ant-", /[\w-]{24,}/, AMBIGUOUS),
  format("openrouter_key", "sk-or-v1-", /[a-f0-9]{64}/),
  format("openai_key", "sk-proj- sk-svcacct- sk-admin-", /[\w-]{20,}/, AMBIGUOUS),
  format("openai_key", "sk-", /[A-Za-z0-9]{20,}/, AMBIGUOUS),
  format("huggingface_token", "hf_ api_org_", /[A-Za-z0-9]{34,40}/, AMBIGUOUS),
  format("groq_key", "gsk_", /[A-Za-z0-9]{48,}/),
  format("xai_key", "xai-", /[A-Za-z0-9]{60,}/),
  format("perplexity_key", "pplx-", /[A-Za-z0-9]{48}/),
  format("replicate_token", "r8_", /[A-Za-z0-9]{37}/),
  format("nvidia_key", "nvapi-", /[\w-]{60,}/),
  format("pinecone_key", "pcsk_", /\w{50,}/),
  format("langsmith_key", "lsv2_pt_ lsv2_sk_", /[a-f0-9]{32}_[a-f0-9]{10}/),
  format("tavily_key", "tvly-", /(?:dev-|prod-)?[A-Za-z0-9]{32,}/),
  // Payments and commerce
  format("stripe_key", "sk_live_ sk_test_ rk_live_ rk_test_", /[A-Za-z0-9]{16,}/),
  format("stripe_webhook_secret", "whsec_", /[A-Za-z0-9+/]{24,}={0,2}/),
  format("square_token", "sq0atp- sq0csp-", /[\w-]{22,}/),
  format("braintree_token", "access_token$production$", /[a-z0-9]{16}\$[a-f0-9]{32}/),
  format("plaid_token", "access-production- access-development- access-sandbox-", /[a-f0-9]{8}-[a-f0-9-]{27}/),
  format("shopify_token", "shpat_ shpss_ shpca_ shppa_", /[a-fA-F0-9]{32}/),
  // Chat and mail
  format("slack_token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxe- xapp-", /\d[A-Za-z0-9-]{16,}/),
  format(
    "slack_webhook",
    "hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/",
    /[A-Za-z0-9/]{32,}/,
  ),
  format("discord_webhook", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", /\d{17,20}\/[\w-]{60,}/),
  format("telegram_bot_token", "AA", /(?<=\d{6}:AA)[\w-]{32,34}/),
  format("twilio_key", "SK", /[a-f0-9]{32}/),
  format("sendgrid_key", "SG.", /[\w-]{22}\.[\w-]{43}/),
  format("mailgun_key", "key-", /(?<![\w-]key-)[a-f0-9]{32}/),
  format("brevo_key", "xkeysib- xsmtpsib-", /[a-f0-9]{64}-[A-Za-z0-9]{16}/),
  format("resend_key", "re_", /[A-Za-z0-9]{8}_[A-Za-z0-9]{24}/, AMBIGUOUS),
  // Package registries
  format("npm_token", "npm_", /[A-Za-z0-9]{36}/),
  format("pypi_token", "pypi-AgE", /[\w-]{50,}/),
  format("rubygems_key", "rubygems_", /[a-f0-9]{48}/),
  format("nuget_key", "oy2", /[a-z0-9]{43}/),
  format("crates_token", "cio", /[A-Za-z0-9]{32}/, AMBIGUOUS),
  format("docker_token", "dckr_pat_ dckr_oat_", /[\w-]{27,}/),
  format("jfrog_token", "AKCp", /[A-Za-z0-9]{69}/),
  // Other services
  format("linear_key", "lin_api_ lin_oauth_", /[A-Za-z0-9]{40,}/),
  format("notion_token", "ntn_ secret_", /[A-Za-z0-9]{43,46}/, AMBIGUOUS),
  format("airtable_token", "pat", /[A-Za-z0-9]{14}\.[a-f0-9]{64}/),
  format("hubspot_token", "pat-na1- pat-na2- pat-eu1-", /[a-f0-9]{8}-[a-f0-9-]{27}/),
  format("figma_token", "figd_", /[\w-]{40,}/),
  format("postman_key", "PMAK-", /[a-f0-9]{24}-[a-f0-9]{34}/),
  format("grafana_token", "glsa_ glc_", /[\w+/]{32,}={0,2}/, AMBIGUOUS),
  format("sentry_token", "sntrys_ sntryu_", /[\w+/=]{60,}/),
  format("newrelic_key", "NRAK-", /[A-Z0-9]{27}/),
  // The header stops at the next "eyJ" that could start a token, so that a run of them is read once.
  format("jwt", "eyJ", /(?:[A-Za-z0-9]|[_-](?!eyJ)){8,4096}\.[\w-]{3,}\.(?:[\w-]*\.[\w-]+\.[\w-]{16,}|[\w-]*)/),
];

/** The kinds that are known by what stands around them. */
export const CONTEXTUAL_KINDS = [
  "private_key",
  "url_password",
  "password",
  "bearer_token",
  "basic_auth",
  "aws_secret_key",
  "azure_key",
  "generic",
] as const;

export type ContextualKind = (typeof CONTEXTUAL_KINDS)[number];
