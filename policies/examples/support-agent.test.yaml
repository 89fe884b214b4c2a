policy: support-agent.yaml
defaults:
  agent: { name: support-bot, team: customer-support }
tests:
  - name: looks a customer up, and does not see the card
    tool: crm.lookup_customer
    params: { email: ana@example.org }
    expect: allow
    result: "Pays with {{card}}"
    expect_result: { verdict: redact, findings: [pii.credit_card, pii.email] }
  - name: masks a card in a prompt
    type: model_call
    tool: chat-model
    params: { prompt: "Is {{card}} valid?" }
    expect:
      verdict: redact
      params: { prompt: "Is [REDACTED:pii.credit_card] valid?" }
  - name: mails one customer, but not two, and no account number
    tool: mail.send
    steps:
      - params: { to: ana@example.org, body: Your parcel is on its way. }
        expect: allow
      - params: { to: ana@example.org, cc: bo@example.net, body: Your parcel is on its way. }
        expect: deny
      - params: { to: ana@example.org, body: "We paid it to {{iban}}." }
        expect: { verdict: deny, rule: no-payment-details-in-mail }
  - name: refunds add up over a day
    tool: payments.refund
    params: { amount: 100 }
    steps:
      - { at: 2030-01-07T09:00:00Z, expect: allow }
      - { expect: allow }
      - { expect: require_approval }
      - { at: 2030-01-08T12:00:00Z, expect: allow }
  - name: an odd amount goes to a person
    tool: payments.refund
    expect: require_approval
    steps:
      - params: { amount: 900 }
      - params: { amount: "50" }
      - params: {}
  - tool: crm.delete_customer
    expect: { verdict: deny, rule: default_decision }
