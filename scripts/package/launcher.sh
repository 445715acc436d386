#!/bin/sh
# Runs the plugin with the Node executable that is in the same folder as this script.
# The variables have long names, because one that the user has exported would reach builds with its new value.

# krew calls this script through a symlink, so symlinks are followed first. This must work even if PATH is empty.
launcher_path=$0
case $launcher_path in */*) ;; *) launcher_path=./$launcher_path ;; esac
while [ -L "$launcher_path" ]; do
  launcher_target=$(readlink "$launcher_path" 2>/dev/null || command -p readlink "$launcher_path") || exit 1
  case $launcher_target in
    /*) launcher_path=$launcher_target ;;
    *) launcher_path=${launcher_path%/*}/$launcher_target ;;
  esac
done
set -- "${launcher_path%/*}/lib/main.cjs" "$@"

# --use-openssl-ca stops Node from parsing its built-in root certificates for its default store. The plugin never uses
# that store: it gives each connection the certificates to trust.
# The condition is only a label. It tells src/cluster/connection/tls.ts that the flag is not the user's choice.
#
# The flags are left out with NODE_OPTIONS, which may conflict with them, and with SSL_CERT_FILE. Node would parse that
# file instead, which is just as slow, and would leave nothing for the plugin to read if the file is a pipe.
if [ -z "${NODE_OPTIONS-}${SSL_CERT_FILE-}" ]; then
  set -- --use-openssl-ca --conditions=release-launcher "$@"
fi
exec "${launcher_path%/*}/node" "$@"
