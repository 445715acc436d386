namespace: shop
resources:
  - ../base
patches:
  - path: login.yaml
  - path: pager.yaml
