# yaml-language-server: $schema=../policy.schema.json
#
# A support agent may look things up, answer customers and make small refunds. Anything else is denied.
version: "1.0"
id: support-agent
name: Support agent
scope:
  teams: [customer-support]
default_decision: deny

rules:
  - id: mask-payment-details
    when:
      action_types: [model_call, tool_result]
      data_classes_any: [pii.credit_card, pii.iban, pii.ssn]
    decision: redact
    redact_classes: [pii.credit_card, pii.iban, pii.ssn]
    reason: The model has no need of these numbers.

  - id: no-payment-details-in-mail
    when:
      targets: mail.send
      data_classes_any: [pii.credit_card, pii.iban, pii.ssn, "secret.*"]
    decision: deny
    reason: Payment details and credentials are never sent by mail.
    owasp: [ASI02]

  - id: one-customer-at-a-time
    when:
      targets: mail.send
      condition: size(action.recipients) == 1
    decision: allow

  - id: small-refunds
    description: A refund with no amount, or one that is no number, falls to the next rule.
    when:
      targets: payments.refund
      condition: >-
        params.amount > 0 && params.amount <= 100 &&
        history.sum("payments.refund", "amount", duration("24h")) + params.amount <= 250
    decision: allow

  - id: other-refunds
    when:
      targets: payments.refund
    decision: require_approval
    reason: Refunds above 100, or above 250 in a day, need a person.

  - id: look-ups
    when:
      targets: ["*.get*", "*.list*", "*.search*", "*.lookup*"]
    decision: allow

  - id: thinking
    when:
      action_types: model_call
    decision: allow
