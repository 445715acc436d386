# Repairs owners every night with owners.yaml, and keeps each run in the cluster, where anyone on the team can undo it.
# Set `image` below, then:
#
#   kubectl apply -f owners-cronjob.yaml
#   kubectl create configmap owners -n annotate-where --from-file owners.yaml --from-file teams.txt
#   kubectl annotate-where --history --history-namespace annotate-where
#
# To only check, add --check to `args`. The Job then fails while an object has no known owner, and it needs neither
# the `patch` verb nor the Role.
# Objects in system namespaces, such as kube-system, need an owner too.
apiVersion: v1
kind: Namespace
metadata:
  # Keep nothing else here: the job can read every Secret in this namespace.
  name: annotate-where
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: owners
  namespace: annotate-where
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: annotate-where-owners
rules:
  # The types in owners.yaml. `get` reads an object again after a conflict.
  # RBAC cannot limit `patch` to annotations, so this account could change any field of these objects.
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [list, get, patch]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [list, get, patch]
  - apiGroups: [""]
    resources: [services]
    verbs: [list, get, patch]
  # `inherit` reads the owner of each Namespace.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: annotate-where-owners
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: annotate-where-owners
subjects:
  - kind: ServiceAccount
    name: owners
    namespace: annotate-where
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: history-writer
  namespace: annotate-where
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, create, patch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: owners-history-writer
  namespace: annotate-where
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: history-writer
subjects:
  - kind: ServiceAccount
    name: owners
    namespace: annotate-where
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: owners
  namespace: annotate-where
  annotations:
    owner: platform
spec:
  schedule: "17 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # The plugin retries requests itself, and the next night's run repairs what is left.
      backoffLimit: 0
      activeDeadlineSeconds: 3600
      template:
        spec:
          serviceAccountName: owners
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: owners
              image: registry.example.com/kubectl-annotate-where:v0.1.0
              args:
                - --all-namespaces
                - --rules=/rules/owners.yaml
                - --history-namespace=annotate-where
              securityContext:
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities:
                  drop: [ALL]
              resources:
                requests:
                  cpu: 100m
                  memory: 256Mi
              volumeMounts:
                - name: rules
                  mountPath: /rules
                  readOnly: true
                - name: tmp
                  mountPath: /tmp
          volumes:
            - name: rules
              configMap:
                name: owners
            - name: tmp
              emptyDir: {}
