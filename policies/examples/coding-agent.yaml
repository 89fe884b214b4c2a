# yaml-language-server: $schema=../policy.schema.json
#
# A coding agent may read, edit, build and test inside its project. Anything else waits for a person.
version: "1.0"
id: coding-agent
name: Coding agent
scope:
  agents: ["coder", "claude-code*"]
default_decision: require_approval

lists:
  project: ["/srv/app/**", "/tmp/**"]
  everyday_commands:
    [
      cd,
      ls,
      pwd,
      cat,
      head,
      tail,
      wc,
      grep,
      rg,
      sort,
      diff,
      echo,
      mkdir,
      git status,
      git diff,
      git log,
      git show,
      git add,
      git commit,
      git switch,
      npm ci,
      npm test,
      npm run build,
      npm run lint,
      npx tsc,
      npx vitest,
    ]

rules:
  - id: keys-stay-private
    when:
      paths: ["**/.env", "**/.env.local", "~/.ssh/**", "~/.aws/**"]
    decision: deny
    reason: These files hold credentials.
    owasp: [ASI03]

  - id: no-destruction
    when:
      commands: [sudo, rm -rf, git push --force, terraform destroy, kubectl delete]
    decision: deny
    reason: This command is for a person to run.
    owasp: [ASI02]

  - id: secrets-stay-out-of-the-model
    when:
      action_types: [tool_result, model_call]
      data_classes_any: ["secret.*"]
    decision: redact
    redact_classes: ["secret.*"]
    reason: Credentials are masked before the model sees them.

  - id: everyday-commands
    description: A command such as `git status` has no path, so the paths are tested in a condition.
    when:
      commands: lists.everyday_commands
      condition: action.paths.all(p, p.pathGlob(lists.project)) && !action.outbound
    decision: allow

  - id: project-files
    when:
      targets: [Read, Write, Edit, MultiEdit, Glob, Grep]
      paths: lists.project
    decision: allow

  - id: documentation
    when:
      targets: WebFetch
      hosts: [nodejs.org, developer.mozilla.org, "*.typescriptlang.org"]
    decision: allow

  - id: thinking
    when:
      action_types: model_call
    decision: allow
