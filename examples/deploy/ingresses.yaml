# The shop's Ingresses, for ../haproxy.yaml. It moves the first two, and leaves the third to a person.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: api
  annotations:
    kubernetes.io/ingress.class: nginx
    nginx.ingress.kubernetes.io/proxy-read-timeout: "120" # exports are slow
    nginx.ingress.kubernetes.io/whitelist-source-range: 192.0.2.0/24,198.51.100.7
    nginx.ingress.kubernetes.io/client-body-buffer-size: 1m
spec:
  rules:
    - host: api.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: { service: { name: api, port: { number: 80 } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: search
  annotations:
    nginx.ingress.kubernetes.io/denylist-source-range: 203.0.113.0/24
spec:
  ingressClassName: nginx
  rules:
    - host: search.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: { service: { name: search, port: { number: 80 } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: checkout
  annotations:
    nginx.ingress.kubernetes.io/auth-url: https://login.example.com/verify
    nginx.ingress.kubernetes.io/proxy-read-timeout: "30"
spec:
  ingressClassName: nginx
  rules:
    - host: checkout.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: { service: { name: checkout, port: { number: 80 } } }
