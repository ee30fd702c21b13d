#!/bin/sh
# Find Python 3.11 or newer and hand over to bootstrap.py. Used by start.sh and test.sh.
here=$(dirname -- "$0")
for python in "$here/../.venv/bin/python" python3 python3.15 python3.14 python3.13 python3.12 python3.11 python; do
    if "$python" -S -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        exec "$python" "$here/bootstrap.py" "$@"
    fi
done
echo "ltbias needs Python 3.11 or newer. Install it with your package manager or from" >&2
echo "https://www.python.org/downloads/ and start again." >&2
exit 1
