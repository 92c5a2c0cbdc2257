apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

# The Secret is required, so that a misnamed one stops the pod and does not leave it open.
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: atomunc
      spec:
        template:
          spec:
            containers:
              - name: atomunc
                env:
                  - name: ATOMUNC_API_KEYS
                    valueFrom:
                      secretKeyRef:
                        name: atomunc-api-keys
                        key: keys
  - target:
      kind: ServiceMonitor
      name: atomunc
    patch: |
      - op: add
        path: /spec/endpoints/0/authorization
        value:
          credentials:
            name: atomunc-api-keys
            key: prometheus
