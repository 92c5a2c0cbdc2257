apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: atomunc
  labels:
    app.kubernetes.io/name: atomunc
spec:
  # The alerts look for job="atomunc", whatever prefix the Service's name is given.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: atomunc
  endpoints:
    - port: http
      path: /metrics
      interval: 15s
