apiVersion: apps/v1
kind: Deployment
metadata:
  name: atomunc
spec:
  # No `replicas`: the autoscaler owns it, and each apply would reset it.
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    spec:
      automountServiceAccountToken: false
      # The Service's link variable would be ATOMUNC_PORT=tcp://..., which is a setting's name.
      enableServiceLinks: false
      # The preStop sleep, the 30-second drain, and time to exit.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: atomunc
      containers:
        - name: atomunc
          # Set `images` in your kustomization. This name resolves to no public registry.
          image: localhost/atomunc:cpu
          ports:
            - name: http
              containerPort: 8000
          resources:
            # The server starts one worker for each CPU of its limit.
            requests:
              cpu: "2"
              memory: 1Gi
            limits:
              cpu: "2"
              memory: 2Gi
          startupProbe:
            httpGet:
              path: /health/live
              port: http
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet:
              path: /health/ready
              port: http
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet:
              path: /health/live
              port: http
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # Requests keep arriving until every node has heard that the pod is leaving.
            preStop:
              sleep:
                seconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir:
            sizeLimit: 256Mi
