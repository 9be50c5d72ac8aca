"""The service's port."""

import os
import socket

from photolocate_service.errors import StartError
from photolocate_service.settings import TOKEN_VARIABLE, is_loopback


def listen(host: str, port: int, token: str | None) -> socket.socket:
    if not (token or is_loopback(host)):
        raise StartError(f"set {TOKEN_VARIABLE} to a long secret before serving on {host!r}")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise StartError(f"cannot listen on {host} port {port}: {cause}") from None
    # Connections inherit this. Without it, an answer's body waits 40 ms for its headers' receipt.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
