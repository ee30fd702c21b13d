"""Where the stand-alone app starts."""

import os
import sys
from pathlib import Path

from ltbias_gui.__main__ import main

CERTIFICATES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)

if sys.stdout is None:  # the Windows program that has no console
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115

if sys.platform == "linux":
    # The user's file manager, started from the window, must not load the bundled libraries.
    # The worker must, so it sets itself up afresh.
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"

# The bundled OpenSSL looks for certificates where the system that built it keeps them.
if sys.platform != "win32" and (found := [path for path in CERTIFICATES if Path(path).is_file()]):
    os.environ.setdefault("SSL_CERT_FILE", found[0])

sys.exit(main())
