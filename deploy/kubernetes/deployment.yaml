apiVersion: apps/v1
kind: Deployment
metadata:
  name: fitmatrix
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels:
      app.kubernetes.io/name: fitmatrix
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: fitmatrix
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      automountServiceAccountToken: false
      # Longer than the pause before SIGTERM and the drain together.
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: fitmatrix
      containers:
        - name: fitmatrix
          image: fitmatrix
          args:
            - serve
            - --listen=0.0.0.0:50051
            - --http_listen=0.0.0.0:8080
            # The default follows a CPU limit, but a request is not one.
            - --threads=2
            - --drain_seconds=20
          ports:
            - name: grpc
              containerPort: 50051
            - name: http
              containerPort: 8080
          readinessProbe:
            grpc:
              port: 50051
            periodSeconds: 5
            timeoutSeconds: 2
          livenessProbe:
            grpc:
              port: 50051
            periodSeconds: 15
            timeoutSeconds: 5
          lifecycle:
            preStop:
              # Lets clients learn that the pod is leaving while it still answers.
              exec:
                command: [sleep, "5"]
          resources:
            requests:
              cpu: "2"
              memory: 512Mi
            limits:
              # Calls may hold half of it; see docs/operations.md for how many.
              memory: 3Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
