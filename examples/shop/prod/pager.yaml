apiVersion: v1
kind: Service
metadata:
  name: web
  annotations:
    pager: team-one-nights@example.com
