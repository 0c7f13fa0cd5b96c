# Runs the passes over the archive. Each task carries the [archive] settings that it needs.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dask-scheduler
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: dask-scheduler}
  template:
    metadata:
      labels: {app: dask-scheduler}
    spec:
      containers:
        - name: scheduler
          image: swapgate
          workingDir: /tmp
          command: [dask, scheduler]
          args:
            - --host=$(POD_IP)
            - --port=8786
            - --no-dashboard
            - --dashboard-address=$(POD_IP):8787 # still serves /health
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          ports:
            - {name: dask, containerPort: 8786}
            - {name: http, containerPort: 8787}
          readinessProbe:
            httpGet: {path: /health, port: http}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: dask-scheduler
spec:
  selector: {app: dask-scheduler}
  ports:
    - {name: dask, port: 8786, targetPort: dask}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dask-worker
spec:
  replicas: 4
  selector:
    matchLabels: {app: dask-worker}
  template:
    metadata:
      labels: {app: dask-worker}
    spec:
      containers:
        - name: worker
          image: swapgate
          # The work holds Python's interpreter lock, so add replicas rather than threads.
          workingDir: /tmp
          command: [dask, worker]
          args:
            - tcp://dask-scheduler:8786
            - --host=$(POD_IP)
            - --nthreads=1
            - --no-dashboard
            - --dashboard-address=127.0.0.1:0
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
