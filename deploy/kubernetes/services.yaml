apiVersion: apps/v1
kind: Deployment
metadata: { name: decision }
spec:
  selector: { matchLabels: { app: decision } }
  template:
    metadata: { labels: { app: decision } }
    spec:
      containers:
        - name: service
          args: [serve, decision]
          envFrom: [{ configMapRef: { name: settings } }, { secretRef: { name: decision } }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: firewall }
spec:
  selector: { matchLabels: { app: firewall } }
  template:
    metadata: { labels: { app: firewall } }
    spec:
      containers:
        - name: service
          args: [serve, firewall]
          envFrom: [{ configMapRef: { name: settings } }, { secretRef: { name: firewall } }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: risk }
spec:
  selector: { matchLabels: { app: risk } }
  template:
    metadata: { labels: { app: risk } }
    spec:
      containers:
        - name: service
          args: [serve, risk]
          envFrom: [{ configMapRef: { name: settings } }, { secretRef: { name: risk } }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: approvals }
spec:
  selector: { matchLabels: { app: approvals } }
  template:
    metadata: { labels: { app: approvals } }
    spec:
      containers:
        - name: service
          args: [serve, approvals]
          envFrom: [{ configMapRef: { name: settings } }, { secretRef: { name: approvals } }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: journal }
spec:
  selector: { matchLabels: { app: journal } }
  template:
    metadata: { labels: { app: journal } }
    spec:
      containers:
        - name: service
          args: [serve, journal]
          envFrom: [{ configMapRef: { name: settings } }, { secretRef: { name: journal } }]
          volumeMounts: [{ name: journal, mountPath: /var/lib/interlock }]
      volumes: [{ name: journal, persistentVolumeClaim: { claimName: journal } }]
      # The replicas share their signing keys and checkpoints. With a ReadWriteMany volume, drop this affinity.
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - { topologyKey: kubernetes.io/hostname, labelSelector: { matchLabels: { app: journal } } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: registry }
spec:
  selector: { matchLabels: { app: registry } }
  template:
    metadata: { labels: { app: registry } }
    spec:
      containers:
        - name: service
          args: [serve, registry]
          envFrom: [{ configMapRef: { name: settings } }, { secretRef: { name: registry } }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: policy }
spec:
  selector: { matchLabels: { app: policy } }
  template:
    metadata: { labels: { app: policy } }
    spec:
      containers:
        - name: service
          args: [serve, policy]
          envFrom: [{ configMapRef: { name: settings } }, { secretRef: { name: policy } }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: gateway }
spec:
  selector: { matchLabels: { app: gateway } }
  template:
    metadata: { labels: { app: gateway } }
    spec:
      containers:
        - name: service
          args: [serve, gateway]
          envFrom: [{ configMapRef: { name: settings } }, { secretRef: { name: gateway } }]
          ports: [{ name: http, containerPort: 7420 }]
          readinessProbe: { httpGet: { path: /readyz, port: http }, periodSeconds: 5, timeoutSeconds: 3 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, initialDelaySeconds: 30, timeoutSeconds: 3 }
          # Requests still arrive until every node has seen that the pod is going.
          lifecycle: { preStop: { exec: { command: [sleep, "5"] } } }
---
apiVersion: v1
kind: Service
metadata: { name: gateway }
spec:
  selector: { app: gateway }
  ports: [{ name: http, port: 7420 }]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: journal }
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 5Gi } }
