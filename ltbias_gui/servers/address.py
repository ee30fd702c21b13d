"""A server's address, from whatever the user typed or pasted."""

from __future__ import annotations

import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from ltbias_gui.errors import LtbiasError

_LOCAL_ENDINGS = (".localhost", ".local", ".lan", ".home.arpa", ".internal")
_HOST = re.compile(r"[a-z0-9_.-]+|[0-9a-f:.]+")
_ROUTE = re.compile(r"/(chat/completions|completions?|models|generate)$")
_DEFAULT_PORTS = {"http": 80, "https": 443}
# Never quotes what was typed: a key pasted into the wrong box would end up in the message.
_NOT_AN_ADDRESS = "That isn't a server's address. It should look like http://127.0.0.1:5001."


@dataclass(frozen=True)
class Address:
    origin: str
    """Scheme, host and port. No request goes anywhere else."""
    host: str
    path: str

    @property
    def url(self) -> str:
        return self.origin + self.path

    @property
    def local(self) -> bool:
        return _is_local(self.host)

    @property
    def api_paths(self) -> list[str]:
        """Where the OpenAI-style routes may be, likeliest first."""
        root = self.path.removesuffix("/v1")
        # Frontends tell KoboldCpp's users to type /api, and some paid APIs have no /v1.
        return list(dict.fromkeys((f"{root}/v1", f"{root.removesuffix('/api')}/v1", root)))


def parse_address(typed: str) -> Address:
    text = typed.strip().strip("\"'<>")
    if not text:
        raise LtbiasError("Type your server's address first, such as http://127.0.0.1:5001.")
    if text.lstrip(":").isdecimal():
        text = f"127.0.0.1:{text.lstrip(':')}"
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        port = parts.port
        host = (parts.hostname or "").encode("idna").decode()
        path = quote(_ROUTE.sub("", parts.path.rstrip("/")), safe="/%:@")
    except ValueError:
        raise LtbiasError(_NOT_AN_ADDRESS) from None
    if parts.username is not None:
        raise LtbiasError("Leave the name and password out of the address, and give an API key.")
    if parts.scheme not in ("", *_DEFAULT_PORTS) or not _HOST.fullmatch(host):
        raise LtbiasError(_NOT_AN_ADDRESS)
    if host == "0.0.0.0":  # what servers print as they start; Windows can't connect to it
        host = "127.0.0.1"
    plain = port != _DEFAULT_PORTS["https"] and (port is not None or _is_local(host))
    scheme = parts.scheme or ("http" if plain else "https")
    origin = f"{scheme}://[{host}]" if ":" in host else f"{scheme}://{host}"
    if port not in (None, _DEFAULT_PORTS[scheme]):
        origin += f":{port}"
    return Address(origin, host, path)


def _is_local(host: str) -> bool:
    """Whether the host is this computer or on a private network, going by its spelling alone."""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_LOCAL_ENDINGS)
