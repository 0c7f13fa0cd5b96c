# The nightly job, and the server that hands its receipts to CI.
#
# They share a pod because a file lock tells a live run from a crashed one, and such locks are
# sure to work only within one machine. A CronJob's pod could land on another.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: evaluator
spec:
  replicas: 1 # there is one chain of receipts
  serviceName: receipts
  selector:
    matchLabels: {app: evaluator}
  template:
    metadata:
      labels: {app: evaluator}
      annotations:
        kubectl.kubernetes.io/default-container: schedule
    spec:
      containers:
        - name: schedule
          image: swapgate
          args: [schedule]
          env:
            - {name: SWAPGATE_CONFIG, value: /etc/swapgate/swapgate.toml}
            - {name: SWAPGATE_SCHEDULER, value: "tcp://dask-scheduler:8786"}
            - name: SWAPGATE_REDACTION_KEY # for `forget`
              valueFrom:
                secretKeyRef: {name: swapgate, key: pseudonym-key}
          envFrom:
            - secretRef: {name: archive}
            - secretRef: {name: models}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 4Gi}
          volumeMounts:
            - {name: state, mountPath: /var/lib/swapgate}
            - {name: config, mountPath: /etc/swapgate, readOnly: true}
            - {name: tmp, mountPath: /tmp}

        # A collector that sees only the receipts: no signing key, no archive and no model key.
        - name: receipts
          image: swapgate
          workingDir: /srv
          args: [collect, --grpc, "127.0.0.1:4317", --http, "0.0.0.0:4318"]
          env:
            - name: SWAPGATE_COLLECTOR_READ_TOKEN
              valueFrom:
                secretKeyRef: {name: swapgate, key: read-token}
            - name: SWAPGATE_COLLECTOR_TOKEN # nobody is given it, so nobody can send traffic here
              valueFrom:
                secretKeyRef: {name: swapgate, key: unused-token}
            - {name: SWAPGATE_DATA_DIR, value: /srv}
          ports:
            - {name: http, containerPort: 4318}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          resources:
            requests: {cpu: 50m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
            - {name: store, mountPath: /srv}
            - name: state
              subPath: data/receipts
              mountPath: /srv/receipts
              readOnly: true
      volumes:
        - {name: config, configMap: {name: swapgate}}
        - {name: tmp, emptyDir: {}}
        - {name: scratch, emptyDir: {}}
        - {name: store, emptyDir: {}}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: receipts
spec:
  selector: {app: evaluator}
  ports:
    - {name: http, port: 4318, targetPort: http}
