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
                envFrom:
                  - secretRef:
                      name: atomunc-store
