# One server, with no failover. To use your own, leave this file out and set DATABASE_URL for `interlock configure`.
apiVersion: v1
kind: Service
metadata: { name: postgres }
spec:
  selector: { app: postgres }
  ports: [{ name: postgres, port: 5432 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: postgres }
spec:
  serviceName: postgres
  selector: { matchLabels: { app: postgres } }
  template:
    metadata: { labels: { app: postgres } }
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 70
        fsGroup: 70
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: postgres
          image: postgres:17-alpine
          # Statements and the details of errors can quote callers' values, so they stay out of the log.
          args: [-c, log_min_error_statement=panic, -c, log_error_verbosity=terse, -c, jit=off]
          envFrom: [{ secretRef: { name: postgres } }]
          env: [{ name: PGDATA, value: /var/lib/postgresql/data/cluster }]
          readinessProbe: { exec: { command: [pg_isready, --host, 127.0.0.1, --username, interlock] } }
          resources: { requests: { cpu: 500m, memory: 512Mi } }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: data, mountPath: /var/lib/postgresql/data }]
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 50Gi } } }
