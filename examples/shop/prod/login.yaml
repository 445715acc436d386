# Only production has a login, so ../../haproxy.yaml moves the Ingress in staging and leaves this one.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
  annotations:
    nginx.ingress.kubernetes.io/auth-url: https://login.example.com/verify
