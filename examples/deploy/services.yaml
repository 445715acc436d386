# The shop's Services. `npm run demo` creates them, and edits a copy of this file.
apiVersion: v1
kind: Service
metadata:
  name: api
  annotations:
    owner: team-one # paged out of hours
spec:
  ports:
    - port: 80
---
apiVersion: v1
kind: Service
metadata:
  name: checkout
  annotations:
    owner: "team-one"
    runbook: https://example.com/runbooks/checkout
spec:
  ports:
    - port: 80
---
apiVersion: v1
kind: Service
metadata:
  name: search
  annotations:
    owner: team-two
spec:
  ports:
    - port: 80
---
apiVersion: v1
kind: Service
metadata:
  name: static
spec:
  ports:
    - port: 80
