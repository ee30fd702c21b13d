#!/bin/sh
# Open ltbias, installing it first if need be. With arguments, run that ltbias command.
self=$(readlink -f -- "$0" 2>/dev/null) || self=$0
exec sh "$(dirname -- "$self")/packaging/launch.sh" start "$@"
