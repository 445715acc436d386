#!/bin/sh
# Runs the plugin with the Node executable that is in the same folder as this script.
# krew calls this script through a symlink, so symlinks are followed first. This must work even if PATH is empty.
self=$0
case $self in */*) ;; *) self=./$self ;; esac
while [ -L "$self" ]; do
  target=$(readlink "$self" 2>/dev/null || command -p readlink "$self") || exit 1
  case $target in
    /*) self=$target ;;
    *) self=${self%/*}/$target ;;
  esac
done
exec "${self%/*}/node" "${self%/*}/lib/main.cjs" "$@"
