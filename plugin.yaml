# The krew manifest. `npm run package` fills in the ${...} parts and writes release/annotate-where.yaml.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: annotate-where
spec:
  version: v${VERSION}
  shortDescription: Find objects by annotation and edit them in bulk
  description: |
    Selects Kubernetes objects by their annotations, which the API server
    cannot do, and sets, removes, renames or maps annotations on all of them.
    It previews the edit, never overwrites a concurrent change, and keeps a
    journal from which a run can be undone. It edits manifests in the same way.
  platforms:
    - selector:
        matchLabels:
          os: linux
          arch: amd64
      uri: ${BASE_URL}/kubectl-annotate-where-v${VERSION}-linux-amd64.tar.gz
      sha256: ${SHA256}
      files:
        - from: "*"
          to: .
      bin: kubectl-annotate_where
    - selector:
        matchLabels:
          os: linux
          arch: arm64
      uri: ${BASE_URL}/kubectl-annotate-where-v${VERSION}-linux-arm64.tar.gz
      sha256: ${SHA256}
      files:
        - from: "*"
          to: .
      bin: kubectl-annotate_where
    - selector:
        matchLabels:
          os: darwin
          arch: amd64
      uri: ${BASE_URL}/kubectl-annotate-where-v${VERSION}-darwin-amd64.tar.gz
      sha256: ${SHA256}
      files:
        - from: "*"
          to: .
      bin: kubectl-annotate_where
    - selector:
        matchLabels:
          os: darwin
          arch: arm64
      uri: ${BASE_URL}/kubectl-annotate-where-v${VERSION}-darwin-arm64.tar.gz
      sha256: ${SHA256}
      files:
        - from: "*"
          to: .
      bin: kubectl-annotate_where
    - selector:
        matchLabels:
          os: windows
          arch: amd64
      uri: ${BASE_URL}/kubectl-annotate-where-v${VERSION}-windows-amd64.zip
      sha256: ${SHA256}
      files:
        - from: "*"
          to: .
      bin: kubectl-annotate_where.exe
