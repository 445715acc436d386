#!/bin/sh
# Runs the bundle with the Node beside it. krew calls this through a symlink, and PATH may hold nothing.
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
