apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: atomunc
      spec:
        template:
          spec:
            tolerations:
              - key: nvidia.com/gpu
                operator: Exists
                effect: NoSchedule
            containers:
              - name: atomunc
                image: localhost/atomunc:cuda
                resources:
                  # Each worker loads torch and a CUDA context.
                  requests:
                    memory: 4Gi
                  limits:
                    memory: 8Gi
                    nvidia.com/gpu: 1
  - patch: |
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata:
        name: atomunc
      spec:
        minReplicas: 1
        maxReplicas: 4
