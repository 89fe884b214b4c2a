apiVersion: v1
kind: Namespace
metadata:
  name: interlock
  labels: { pod-security.kubernetes.io/enforce: restricted }
---
# Other namespaces reach the gateway and the client port of NATS, and nothing else.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: public-ports }
spec:
  podSelector: {}
  ingress:
    - from: [{ podSelector: {} }]
    - ports: [{ port: 7420 }, { port: 4222 }]
