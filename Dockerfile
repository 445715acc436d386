# The image holds the Linux release archive and kubectl. docs/install.md says how to build it.
# No step runs a program, so one machine can build it for every architecture without emulation.

# The base needs sh, glibc and libstdc++.
ARG BASE_IMAGE=docker.io/library/debian:bookworm-slim
ARG KUBECTL_IMAGE=registry.k8s.io/kubectl:v1.34.3

FROM ${KUBECTL_IMAGE} AS kubectl

FROM ${BASE_IMAGE}
ARG TARGETARCH
ARG VERSION
COPY --from=kubectl /bin/kubectl /usr/local/bin/kubectl
ADD release/kubectl-annotate-where-v${VERSION}-linux-${TARGETARCH}.tar.gz /opt/annotate-where/

# Local journals and kubectl's cache go under HOME. So with a read-only root file system, only /tmp needs a volume.
ENV HOME=/tmp PATH=/opt/annotate-where:/usr/local/bin:/usr/bin:/bin
# Kubernetes can check runAsNonRoot only if the user is a number.
USER 65532:65532
ENTRYPOINT ["kubectl", "annotate-where"]
CMD ["-h"]
