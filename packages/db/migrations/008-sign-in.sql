-- The console's one-time sign-in codes. Only the registry service writes here.
create table registry.sign_in_codes (
  hash text collate "C" primary key,
  key_id text collate "C" not null references registry.keys,
  -- Encrypted with the code.
  sealed_key bytea not null,
  expires_at timestamptz not null
);
