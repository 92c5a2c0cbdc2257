apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

# Every entry of the Secret becomes a variable: ATOMUNC_STORE and the AWS_ ones.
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
                  # Named, so that a Secret without it stops the pod, which would otherwise
                  # serve the built-in models in place of yours.
                  - name: ATOMUNC_STORE
                    valueFrom:
                      secretKeyRef:
                        name: atomunc-store
                        key: ATOMUNC_STORE
                envFrom:
                  - secretRef:
                      name: atomunc-store
