apiVersion: v1
kind: Service
metadata:
  name: web
  annotations:
    owner: team-one
    pager: team-one@example.com
spec:
  ports:
    - port: 80
