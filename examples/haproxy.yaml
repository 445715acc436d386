# Moves Ingresses from ingress-nginx (class nginx) to HAProxy Technologies' controller (class haproxy).
#
#   kubectl annotate-where -A --rules haproxy.yaml --dry-run                      # in a cluster
#   kubectl annotate-where -k shop -R --in-place --rules haproxy.yaml --dry-run   # in a kustomize repository
#
# An Ingress moves whole or not at all. With a key that is not handled here, such as auth-url, it stays as it is and is
# listed: moved, it would lose what that key does. One with another class, or none, never moves.
#
# With -k, each built Ingress is evaluated with its patches. In shop/, a patch adds auth-url in production, so only staging
# moves. Do not use -f on such a tree: it would move the base, and production would lose its login.
#
# Each Ingress is evaluated alone. Those that share a host, such as a canary and its main one, or a site and its login path,
# must move together. So before you apply, compare those that move with those that are listed.
#
# The keys were compared in the annotations.md of kubernetes/ingress-nginx and of haproxytech/kubernetes-ingress. The
# tests check the objects that result. No controller was run, so try your traffic on one Ingress first. Defaults and
# each controller's ConfigMap are not covered: the redirect to HTTPS, for one, is a 308 before and a 302 after.
rules:
  - name: move
    types: ing
    # The field wins over the annotation, which counts only where the field is absent.
    where: &has-class-nginx >-
      @.spec.ingressClassName == 'nginx' ||
      (!@.spec.ingressClassName && @.metadata.annotations.kubernetes.io/ingress.class == 'nginx')
    match: &only-known-keys >-
      !nginx.ingress.kubernetes.io/* except
      (*/whitelist-source-range, */denylist-source-range, */client-body-buffer-size, */proxy-buffers-number)
    set-field: &class .spec.ingressClassName=haproxy
    # Both take addresses and CIDR ranges, with commas between.
    rename: &renamed
      - nginx.ingress.kubernetes.io/whitelist-source-range=haproxy.org/allow-list
      - nginx.ingress.kubernetes.io/denylist-source-range=haproxy.org/deny-list
    remove: &removed
      - kubernetes.io/ingress.class
      # These size NGINX's own buffers, and HAProxy has no such annotations.
      - nginx.ingress.kubernetes.io/client-body-buffer-size
      - nginx.ingress.kubernetes.io/proxy-buffers-number

  # A timeout needs a new key and a new value, so it takes two rules. An Ingress gets one patch, with the outcome of both.
  # Both keys limit how long the backend may be silent. HAProxy's is not for reads alone.
  - name: timeout
    types: ing
    where: *has-class-nginx
    match:
      - nginx.ingress.kubernetes.io/proxy-read-timeout=~^\d+$
      - >-
        !nginx.ingress.kubernetes.io/* except (*/proxy-read-timeout,
        */whitelist-source-range, */denylist-source-range, */client-body-buffer-size, */proxy-buffers-number)
    rename: nginx.ingress.kubernetes.io/proxy-read-timeout=haproxy.org/timeout-server
  - name: move with timeout
    types: ing
    where: *has-class-nginx
    match: *only-known-keys
    # ingress-nginx counts in seconds, and HAProxy wants the unit.
    replace: haproxy.org/timeout-server=/$/s/
    set-field: *class
    rename: *renamed
    remove: *removed

  # Some keys only look alike. An Ingress cannot set HAProxy's timeout-connect, and its ssl-redirect-code has no 308.
  - name: needs a person
    types: ing
    match: nginx.ingress.kubernetes.io/*
