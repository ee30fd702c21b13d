#!/bin/sh
# Run the tests, installing what they need first. Arguments go to pytest.
self=$(readlink -f -- "$0" 2>/dev/null) || self=$0
exec sh "$(dirname -- "$self")/packaging/launch.sh" test "$@"
