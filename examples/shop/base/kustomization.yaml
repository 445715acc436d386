# The shop as a kustomize tree, for -k. Both overlays build from these manifests.
resources:
  - service.yaml
  - ingress.yaml
