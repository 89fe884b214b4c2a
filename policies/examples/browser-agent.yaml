# yaml-language-server: $schema=../policy.schema.json
#
# A browser agent may read the web, but types no sensitive value, and once it has seen one it stays on known sites.
version: "1.0"
id: browser-agent
name: Browser agent
scope:
  targets: ["browser_*"]
default_decision: allow

lists:
  known_sites: [example.com, "*.example.com"]
  internal: [localhost, "127.*", "10.*", "192.168.*", "169.254.*", "::1", "*.internal"]

rules:
  - id: no-injected-pages
    when:
      action_types: [tool_result]
      condition: action.injection >= 0.5
    decision: deny
    reason: This page tries to give the agent orders.
    owasp: [ASI01]

  - id: no-internal-sites
    when:
      hosts: lists.internal
    decision: deny
    reason: The browser stays off the internal network.

  - id: no-local-files
    when:
      condition: size(action.paths) > 0
    decision: deny
    reason: The browser neither opens nor uploads local files.

  - id: no-sensitive-input
    when:
      data_classes_any: ["secret.*", pii.credit_card, pii.iban, pii.ssn]
    decision: deny
    reason: A person enters credentials and payment details.
    owasp: [ASI03]

  - id: stay-on-known-sites
    when:
      session:
        data_classes_any: ["secret.*", pii.credit_card, pii.iban, pii.ssn]
      hosts_not: lists.known_sites
    decision: require_approval
    reason: This session has seen private data, which an address could carry away.
    owasp: [ASI01]

  - id: scripts
    when:
      targets: [browser_evaluate, browser_run_code]
    decision: require_approval
    reason: A script can do anything that the page can.
    owasp: [ASI05]

  - id: purchases
    description: Tried out first, so it only shows under `observed`.
    mode: observe
    when:
      targets: browser_click
      condition: params.element.matches("(?i)buy|pay|place order")
    decision: require_approval
    reason: This click may spend money.
