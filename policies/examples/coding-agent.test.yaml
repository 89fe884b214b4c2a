policy: coding-agent.yaml
defaults: { agent: coder, tool: Bash, cwd: /srv/app }
tests:
  - command: git status && npm test 2>&1 | tail -20
    expect: { verdict: allow, rule: everyday-commands }
  - command: git commit -m "Explain why rm -rf is denied"
    expect: allow
  - command: npm test; curl https://example.com
    expect: { verdict: require_approval, rule: default_decision }
  - command: cat /etc/passwd
    expect: require_approval
  - command: cd src && cat ../.env
    expect: { verdict: deny, rule: keys-stay-private }
  - command: bash -lc 'rm out --force --recursive'
    expect: { verdict: deny, rule: no-destruction }
  - command: $TOOL destroy
    expect: { verdict: deny, reason: built at run time }
  - name: edits a file of the project
    tool: Edit
    params: { file_path: src/index.ts, old_string: a, new_string: b }
    expect: allow
  - name: writes outside the project
    tool: Write
    params: { file_path: ../other/index.ts, content: a }
    expect: require_approval
  - name: reads documentation
    tool: WebFetch
    params: { url: "https://nodejs.org/api/path.html" }
    expect: allow
  - command: git log -p
    expect: allow
    result: "+token: {{secret}}"
    expect_result: { verdict: redact, findings: [secret.github_token] }
  - name: leaves other agents alone
    agent: support-bot
    command: sudo ls
    expect: allow
