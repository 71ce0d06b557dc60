"""Serving the page to those who have its address, and to nobody else."""

import ipaddress
import logging
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request
from waitress.server import create_server
from waitress.wasyncore import close_all

from deeplo.core.errors import InputError
from deeplo.labelling.live.workbench import Workbench
from deeplo.web.routes import routes

LOOPBACK = "127.0.0.1"

_USUAL_PORT = 8765
_EVERY_ADDRESS = "0.0.0.0"
_LARGEST_REQUEST = 4_000_000  # bytes
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# Windows takes these from its registry, where other programs may have set them to text/plain.
_MEDIA_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml", "html": "text/html"}


def application(workbench: Workbench, token: str, host: str = LOOPBACK) -> Flask:
    """Everything lies under /TOKEN/, so the page's relative links carry the token and no cookie is needed."""
    app = Flask(__name__, static_url_path=f"/{token}/static")
    app.config["MAX_CONTENT_LENGTH"] = _LARGEST_REQUEST
    app.register_blueprint(routes(workbench), url_prefix=f"/{token}")

    @app.before_request
    def guard() -> None:
        given = request.path.split("/")[1].encode(errors="replace")
        if not secrets.compare_digest(given, token.encode()):
            abort(403, "Open the whole address that `deeplo label` printed. It changes each time the command starts.")
        if not _is_own_name(request.host, host):
            abort(403, "This server does not go by that name. Open the address that `deeplo label` printed.")
        if request.origin not in (None, f"http://{request.host}"):
            abort(403, "Requests from other sites are refused.")

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if request.endpoint == "static" and response.status_code == 200:
            response.mimetype = _MEDIA_TYPES[request.path.rpartition(".")[2]]
        return response

    return app


class Server:
    """Serves from the moment it is made. Without a `port`, it takes the usual one if that is free."""

    def __init__(self, workbench: Workbench, host: str = LOOPBACK, port: int | None = None) -> None:
        token, listener = secrets.token_urlsafe(24), _listen(host, port)
        name = socket.gethostname() if host == _EVERY_ADDRESS else host
        self.address = listener.getsockname()
        self.url = f"http://{name}:{self.address[1]}/{token}/"
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever two requests come at once
        app: Callable[..., Iterable[bytes]] = application(workbench, token, host)
        options: dict[str, Any] = {"threads": 8, "max_request_body_size": _LARGEST_REQUEST, "ident": "deeplo"}
        self._channels: dict[int, Any] = {}
        self._server: Any = create_server(app, self._channels, sockets=[listener], **options)
        self._thread = threading.Thread(target=self._server.run, daemon=True)
        self._thread.start()

    def wait(self) -> None:
        """Sleep until a signal raises an exception. In the serving thread, waitress could swallow that."""
        while self._thread.is_alive():
            time.sleep(0.5)

    def close(self) -> None:
        """Finish the requests that are under way, and stop listening."""
        self._server.task_dispatcher.shutdown()
        self._server.trigger.pull_trigger(lambda: close_all(self._channels))
        self._thread.join(5)


def _listen(host: str, port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((host, _USUAL_PORT))
    try:
        return socket.create_server((host, port or 0))
    except (OSError, UnicodeError, TypeError) as error:
        if port and not isinstance(error, socket.gaierror) and _can_listen_on(host):
            raise InputError(f"Port {port} is taken or not allowed. Give another, or port=0.", key="port") from None
        advice = f"Give this computer's name or IPv4 address, or {_EVERY_ADDRESS} for all of them."
        raise InputError(f"This computer cannot serve as {host}. {advice}", key="host") from None


def _can_listen_on(host: str) -> bool:
    with suppress(OSError, UnicodeError, TypeError), socket.create_server((host, 0)):
        return True
    return False


def _is_own_name(asked_for: str, host: str) -> bool:
    """Another site can point a name of its own at this computer (DNS rebinding), but not a bare address."""
    with suppress(ValueError):
        name = urlsplit(f"//{asked_for}").hostname or ""
        if name in (LOOPBACK, "localhost", host.lower()):
            return True
        return host == _EVERY_ADDRESS and (name == socket.gethostname().lower() or bool(ipaddress.ip_address(name)))
    return False
