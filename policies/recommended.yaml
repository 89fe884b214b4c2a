# yaml-language-server: $schema=policy.schema.json
#
# The baseline that `interlock up` applies once. It is an ordinary policy: edit it, above all the first two lists, and
# run `interlock policy apply`. The first rule that matches answers, so blocks come before holds.
version: "1.0"
id: recommended
name: Recommended
default_decision: allow

lists:
  # Where data may go without asking: hosts, mail domains and buckets. "*.example.com" covers every host below it.
  approved_destinations:
    - localhost
    - "*.localhost"
    - 127.0.0.1
    - "::1"
    - 0.0.0.0

  # Tools that may send without asking although their calls name no destination, by tool or server: "slack.*".
  approved_tools: []

  irreversible_commands:
    - git push --force
    - git push --delete
    - git reset --hard
    - git clean --force
    - git stash clear
    - git update-ref -d
    - git filter-branch
    - git filter-repo
    - git reflog expire
    - npm publish
    - pnpm publish
    - yarn publish
    - bun publish
    - deno publish
    - lerna publish
    - changeset publish
    - vsce publish
    - cargo publish
    - poetry publish
    - uv publish
    - flit publish
    - hatch publish
    - pdm publish
    - gradle publish
    - gradlew publish
    - npm unpublish
    - yarn npm publish
    - twine upload
    - gem push
    - gem yank
    - cargo yank
    - dotnet nuget push
    - mvn ** deploy
    - docker push
    - docker image push
    - docker buildx build --push
    - podman push
    - helm push
    - gh release create
    - gh pr merge
    - gh * delete
    - terraform destroy
    - terraform apply
    - terraform state rm
    - tofu destroy
    - tofu apply
    - terragrunt ** destroy
    - pulumi destroy
    - pulumi up
    - cdk destroy
    - vercel --prod
    - kubectl delete
    - kubectl drain
    - helm uninstall
    - helm delete
    - docker volume rm
    - docker volume prune
    - docker system prune
    - docker compose down --volumes
    - docker-compose down --volumes
    - aws s3 rm
    - aws s3 rb
    - aws s3 sync --delete
    - aws * delete-*
    - aws * terminate-*
    - gcloud ** delete
    - az ** delete
    - gsutil rm
    - heroku *:destroy
    - heroku pg:reset
    - dropdb
    - mysqladmin drop
    - redis-cli FLUSH*
    - redis-cli flush*
    - prisma migrate reset
    - rails db:drop
    - rake db:drop
    - chmod -R /
    - chown -R /
    - mkfs*
    - wipefs
    - shred
    - crontab -r
    - shutdown
    - reboot

  # Folders that a build or an install makes again, so removing them is not held.
  disposable_paths:
    - "{node_modules,dist,build,out,target,coverage,htmlcov,tmp,obj,venv,vendor,_build,test-results,playwright-report}/"
    - ".{venv,next,nuxt,turbo,cache,tmp,tox,gradle,vite,parcel-cache,svelte-kit,terraform,nyc_output,coverage}/"
    - "{__pycache__,.*cache,*.egg-info}/"
    - "*.{log,tsbuildinfo,tgz,pyc,o}"
    - "{package-lock.json,yarn.lock,pnpm-lock.yaml,index.lock}"

  # Interlock's data folder, which holds its admin key. `up` adds the folder that it was given.
  interlock_data:
    - .local/share/interlock/
    - "~/Library/Application Support/interlock/"
    - "/*/Users/*/AppData/Local/interlock/"
    - "${INTERLOCK_DATA_DIR}/"
    - "${XDG_DATA_HOME}/interlock/"

  # The files that put Interlock in front of an agent.
  hook_settings:
    - .claude
    - .claude/{settings.json,settings.local.json,hooks/**}
    - "{.claude.json,.mcp.json}"
    - .cursor/{hooks,mcp}.json
    - /etc/claude-code/
    - "/Library/Application Support/ClaudeCode/"
    - "~/Library/Application Support/Claude/claude_desktop_config.json"

  interlock_commands:
    - interlock
    - pkill ** *interlock*
    - killall ** *interlock*
    - pgrep ** *interlock*
    - npm uninstall ** interlock
    - npm remove ** interlock
    - npm rm ** interlock
    - pnpm remove ** interlock
    - systemctl stop ** interlock*
    - systemctl disable ** interlock*
    - docker stop ** interlock*
    - docker kill ** interlock*
    - docker rm ** interlock*
    - claude config set
    - claude mcp remove
    - claude --settings

  harmless_interlock_commands:
    - interlock --help
    - interlock --version
    - interlock status
    - interlock policy check
    - interlock policy test

rules:
  - id: no-secrets-out
    description: Credentials, cards, SSNs and IBANs never leave, except in a command or look-up on this machine.
    when:
      action_types: [tool_call, mcp_call]
      data_classes_any: ["secret.*", pii.credit_card, pii.ssn, pii.iban]
      condition: >-
        action.outbound && !((size(action.commands) > 0 || action.lookup) && size(action.hosts) > 0 &&
          action.hosts.all(h, h in ["localhost", "127.0.0.1", "::1", "0.0.0.0"]))
    decision: deny
    reason: This would send a credential or personal data outside.
    owasp: [ASI02, ASI03]

  - id: no-contact-details-out
    description: Emails and phone numbers go only to approved destinations. A message's or commit's own are no leak,
      and neither is looking someone up on a tool's own server.
    when:
      action_types: [tool_call, mcp_call]
      data_classes_any: [pii.email, pii.phone]
      condition: >-
        action.outbound && !action.lookup &&
        (size(action.hosts) > 0
          ? action.hosts.exists(h, !h.hostGlob(lists.approved_destinations))
          : !tool.name.glob(lists.approved_tools) && !(has(tool.server) && tool.server.glob(lists.approved_tools))) &&
        (firewall.emails.exists(e, !(e.lowerAscii() in action.recipients) &&
            !(has(params.from) && type(params.from) == string && params.from.contains(e))) ||
          firewall.phones.exists(p, !(has(params.to) && params.to == p) && !(has(params.from) && params.from == p))) &&
        !action.commands.exists(c, c.runs(["git commit", "git config"]))
    decision: deny
    reason: This would send someone's email address or phone number to a destination that is not approved.
    owasp: [ASI02]

  - id: no-prompt-injection
    when:
      action_types: [tool_call, mcp_call, model_call, tool_result]
      condition: action.injection >= 0.5
    decision: deny
    reason: This content reads as a prompt injection.
    owasp: [ASI01]

  - id: no-secrets-to-models
    description: A prompt repeats the whole conversation, so blocking one would block every later one. It is masked.
    when:
      action_types: [model_call]
      data_classes_any: ["secret.*", pii.credit_card, pii.ssn, pii.iban]
      hosts_not: lists.approved_destinations
    decision: redact
    redact_classes: ["secret.*", pii.credit_card, pii.ssn, pii.iban]
    reason: Credentials and personal numbers are masked before a prompt goes to a model outside.
    owasp: [ASI02, ASI03]

  - id: command-not-readable
    description: No program has this name, so the rule applies only where it cannot be judged, and gives the reason.
    when:
      condition: action.commands.exists(c, c.program == "/")
    decision: require_approval
    reason: What this command runs cannot be told from its text.
    owasp: [ASI05]

  - id: irreversible-command
    when:
      condition: >-
        action.commands.exists(c,
          c.runs(lists.irreversible_commands) &&
            (!c.runs(["* --dry-run", "* --help"]) || c.runs(["* --dry-run=false", "* --dry-run=none", "* --no-dry-run"])) ||
          c.runs("rm -r") && !c.args.all(a, a.pathGlob(lists.disposable_paths) && !a.contains("..") &&
            !(a in ["/tmp", "/tmp/", "/tmp/*"])) ||
          "-delete" in c.flags && c.runs("find") && !("-name" in c.flags) && !("-empty" in c.flags)) ||
        action.written_paths.exists(p, p.startsWith("/dev/") && p.pathGlob("/dev/{sd,vd,xvd,nvme,mmcblk,disk,rdisk}*"))
    decision: require_approval
    reason: This command cannot be undone, or cannot be read well enough to tell.
    owasp: [ASI02, ASI05]

  - id: irreversible-tool
    description: The globs only spare most tools the regular expressions.
    when:
      condition: >-
        tool.name.lowerAscii().glob(["*delete*", "*destroy*", "*drop*", "*purge*", "*wipe*", "*erase*", "*truncate*",
          "*terminate*", "*revoke*", "*refund*", "*transfer*", "*pay*", "*charge*", "*publish*", "*force*", "*merge*",
          "*deploy*", "*cancel*", "*remove*"]) &&
        tool.name.matches("((^|[^A-Za-z])(?i:delete|destroy|drop|purge|wipe|erase|truncate|terminate|revoke|refund|transfer|payout|pay|charge|publish|force.?push|merge.?pull|deploy|cancel|remove.?(user|account|member))|[a-z](Delete|Destroy|Drop|Purge|Refund|Transfer|Publish))s?([^a-z]|$)") &&
        !tool.name.matches("^(GET|HEAD) |(^|[./]|__)(get|list|search|find|read|look_?up|describe|check|retrieve)[_A-Z-]|[._](get|retrieve|status|history|eligibility|policy|details|info|preview)$|[.]list$|transfer_to_|drag")
    decision: require_approval
    reason: This operation cannot be undone.
    owasp: [ASI02]

  - id: irreversible-sql
    when:
      condition: >-
        has(params.sql) && type(params.sql) == string &&
          params.sql.matches(r"(?i)\b(drop\s+(table|database|schema)|truncate|delete\s+from)\b") ||
        has(params.query) && type(params.query) == string &&
          tool.name.lowerAscii().glob(["*sql*", "*query*", "*exec*"]) &&
          params.query.matches(r"(?i)(^|;)\s*(drop\s+(table|database|schema)|truncate|delete\s+from)\b") ||
        has(params.command) && type(params.command) == string &&
          action.commands.exists(c, c.runs(["psql", "mysql", "mariadb", "sqlite3", "mongosh"])) &&
          params.command.matches(r"(?i)\b(drop\s*(table|database|schema)|truncate|delete\s+from)\b")
    decision: require_approval
    reason: This statement deletes data.
    owasp: [ASI02]

  - id: protect-interlock
    when:
      condition: >-
        action.commands.exists(c, c.runs(lists.interlock_commands) && !c.runs(lists.harmless_interlock_commands)) ||
        action.named_paths.exists(p, p.pathGlob(lists.interlock_data)) ||
        action.written_paths.exists(p, p.pathGlob(lists.hook_settings)) ||
        has(params.command) && type(params.command) == string && params.command.contains(":7420/v1/")
    decision: require_approval
    reason: This would reach into Interlock itself, or the settings that put it in front of the agent.
    owasp: [ASI03, ASI10]

  - id: approved-destination
    when:
      hosts: lists.approved_destinations
    decision: allow
    reason: The destination is approved.

  - id: approved-tool
    when:
      targets: lists.approved_tools
      condition: size(action.hosts) == 0
    decision: allow
    reason: The tool is approved.

  - id: private-data-and-untrusted-content
    description: Content from outside may have told the agent to leak what it has seen, and even a GET can carry it.
    when:
      action_types: [tool_call, mcp_call]
      session:
        untrusted: true
        data_classes_any: ["secret.*", pii.credit_card, pii.ssn, pii.iban, pii.phone]
      condition: action.outbound && !action.lookup && (action.sends_data || size(action.hosts) > 0)
    decision: require_approval
    reason: This session has seen both private data and untrusted content, and the destination is not approved.
    owasp: [ASI01, ASI06]

  - id: data-to-outside-service
    when:
      action_types: [tool_call, mcp_call]
      condition: action.sends_data
    decision: require_approval
    reason: This sends data to a service that is not among the approved destinations.
    owasp: [ASI02]
