version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
  except:
    # Methods take and return the resources that the HTTP API shows (Rule, Decision), not one wrapper each.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
