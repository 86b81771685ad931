"""The HTTP server for the web page and its API."""

import errno
import ipaddress
import logging
import socket
import threading
from collections.abc import Awaitable, Callable, Sequence
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from shapeseek.core.errors import UserError
from shapeseek.core.messages import counted
from shapeseek.core.version import __version__
from shapeseek.web.api import router
from shapeseek.web.reports import STATIC
from shapeseek.web.session import Session

_PORTS = range(8000, 8020)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_log = logging.getLogger(__name__)


def application(session: Session, hosts: Sequence[str], most_bytes: int) -> FastAPI:
    """The app that serves the page and the API of a session. `most_bytes` limits the size of an upload.

    To prevent DNS rebinding, it accepts only requests whose Host header is one of `hosts`, localhost or a numeric
    address. Any numeric address is safe, because another site can rebind only a name. Requests whose Origin is another
    site are refused too.
    """
    openapi = "/api/openapi.json"
    # FastAPI's own documentation pages are turned off, because they load their scripts from other hosts.
    app = FastAPI(title="shapeseek", version=__version__, docs_url=None, redoc_url=None, openapi_url=openapi)
    app.state.session, app.state.most_bytes = session, most_bytes
    names = {"localhost", *map(_host_name, hosts)} - {""}

    @app.middleware("http")
    async def guard(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if _host_name(host) not in names and not _is_address(_host_name(host)):
            return JSONResponse({"detail": "unknown host name; start the server with --allow-host NAME"}, 400)
        if origin is not None and origin.partition("://")[2] != host:
            return JSONResponse({"detail": "requests from other sites are refused"}, 403)
        response = await proceed(request)
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-cache")
        return response

    @app.exception_handler(UserError)
    def unavailable(_: Request, error: UserError) -> Response:
        return JSONResponse({"detail": str(error)}, 503)

    app.include_router(router)
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app


def serve(session: Session, host: str, port: int | None, other_hosts: Sequence[str], most_bytes: int) -> None:
    """Serve the session until the process is interrupted.

    If `port` is None, the first free port from 8000 to 8019 is used. `other_hosts` are further host names to accept,
    and `most_bytes` limits the size of an upload.
    """
    with _listening(host, _PORTS if port is None else [port]) as listener:
        address, port = listener.getsockname()[:2]
        if not ipaddress.ip_address(address).is_loopback:
            _log.warning("there is no password: anyone who can reach this machine can see the collection")
            other_hosts = [*other_hosts, socket.gethostname()]
        shown = f"[{host}]" if ":" in host else host
        _log.info("serving %s at http://%s:%d/ (Ctrl-C stops it)", counted(len(session.index), "shape"), shown, port)
        threading.Thread(target=session.warm_up, daemon=True).start()
        app = application(session, [host, *other_hosts], most_bytes)
        uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)).run([listener])


def _listening(host: str, ports: Sequence[int]) -> socket.socket:
    for port in ports:
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except (OSError, OverflowError) as error:
            if getattr(error, "errno", None) != errno.EADDRINUSE:
                raise UserError(f"cannot listen on {host}, port {port}: {error}") from error
        else:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else each answer waits 40 ms
            return listener
    raise UserError(f"port {ports[0]} is in use; choose another with --port")


def _host_name(authority: str) -> str:
    try:
        return "" if "@" in authority else urlsplit(f"//{authority}").hostname or ""
    except ValueError:
        return ""


def _is_address(name: str) -> bool:
    try:
        return bool(ipaddress.ip_address(name))
    except ValueError:
        return False
