# Each collector keeps what it has acknowledged on its own volume until the archive has it.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: collector
spec:
  replicas: 3 # config/gateway.yaml names each one
  serviceName: collectors
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: collector}
  template:
    metadata:
      labels: {app: collector}
    spec:
      terminationGracePeriodSeconds: 120 # to ship what is left
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: collector}
      containers:
        - name: collector
          image: swapgate
          args: [collect, --grpc, "0.0.0.0:4317", --http, "0.0.0.0:4318"]
          env:
            - {name: SWAPGATE_CONFIG, value: /etc/swapgate/swapgate.toml}
            - name: SWAPGATE_COLLECTOR_TOKEN
              valueFrom:
                secretKeyRef: {name: swapgate, key: ingest-token}
            - name: SWAPGATE_REDACTION_KEY
              valueFrom:
                secretKeyRef: {name: swapgate, key: pseudonym-key}
          envFrom:
            - secretRef: {name: archive}
          ports:
            - {name: grpc, containerPort: 4317}
            - {name: http, containerPort: 4318}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: state, mountPath: /var/lib/swapgate}
            - {name: config, mountPath: /etc/swapgate, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: swapgate}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
# Gives each collector its name.
apiVersion: v1
kind: Service
metadata:
  name: collectors
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: collector}
  ports:
    - {name: grpc, port: 4317, targetPort: grpc}
---
# For LiteLLM's callback, whose records are whole and can go to any collector.
apiVersion: v1
kind: Service
metadata:
  name: ingest
spec:
  selector: {app: collector}
  ports:
    - {name: http, port: 4318, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: collector
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: collector}
