"""Where the server listens."""

import ipaddress
import socket

from ...core.errors import InputError


def check_exposure(host: str, key: str | None) -> None:
    try:
        private = ipaddress.ip_address(host).is_loopback
    except ValueError:
        private = host == "localhost"
    if not private and not key:
        raise InputError(f"other machines could reach {host!r}: set HF_DIALOG_API_KEY to a key that clients must send")


def listen(host: str, port: int, key: str | None) -> socket.socket:
    check_exposure(host, key)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Else a body waits for its header's receipt.
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
