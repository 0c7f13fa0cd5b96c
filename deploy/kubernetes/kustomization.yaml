# A fleet. docs/deploy.md has the Secrets to make first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: swapgate

resources:
  - collectors.yaml
  - gateway.yaml
  - dask.yaml
  - evaluator.yaml
  - network.yaml

images:
  - name: swapgate
    newName: registry.example.com/swapgate
    newTag: 0.2.0

configMapGenerator:
  - name: swapgate
    files: [config/swapgate.toml]
  - name: gateway
    files: [config/gateway.yaml]

patches:
  - path: patches/restricted.yaml
    target:
      kind: Deployment|StatefulSet
