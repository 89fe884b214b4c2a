# First: interlock configure deploy/kubernetes/private --cluster nats-0.nats:6222,nats-1.nats:6222,nats-2.nats:6222
# Then:  kubectl apply --kustomize deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: interlock

resources: [namespace.yaml, nats.yaml, postgres.yaml, services.yaml]

# Build deploy/Dockerfile, push it where the cluster can pull it, and name it here.
images:
  - { name: interlock, newName: interlock, newTag: 0.1.0 }

patches:
  - { path: every-service.yaml, target: { kind: Deployment } }

configMapGenerator:
  - name: settings
    literals:
      - NATS_URL=nats://nats-0.nats:4222,nats://nats-1.nats:4222,nats://nats-2.nats:4222
      - INTERLOCK_STREAM_REPLICAS=3

secretGenerator:
  - { name: nats, files: [private/nats.conf] }
  - { name: postgres, envs: [private/postgres.env] }
  - { name: decision, envs: [private/decision.env] }
  - { name: firewall, envs: [private/firewall.env] }
  - { name: risk, envs: [private/risk.env] }
  - { name: approvals, envs: [private/approvals.env] }
  - { name: journal, envs: [private/journal.env] }
  - { name: registry, envs: [private/registry.env] }
  - { name: policy, envs: [private/policy.env] }
  - { name: gateway, envs: [private/gateway.env] }
