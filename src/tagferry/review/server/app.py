"""Assembling the web app, and serving it on the loopback interface."""

import secrets
import socket
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from tagferry.errors import InputError, OutputError, TagferryError
from tagferry.formats.files import StrPath
from tagferry.pipeline.config import BuildConfig
from tagferry.review.bundling import FRONTEND, read_asset
from tagferry.review.project.layout import MANIFEST_FILE
from tagferry.review.project.manifest import create_directory
from tagferry.review.server.routes import Api, create_json_response
from tagferry.review.server.security import HOST, AccessControl
from tagferry.review.server.workspace import Workspace
from tagferry.review.session import ReviewSession

_MAX_PORT = 65_535
# `mimetypes` is not used, because on Windows it takes the type of a script from the registry.
_MEDIA_TYPES = frozendict(
    html="text/html", css="text/css", js="text/javascript", svg="image/svg+xml"
)


def open_workspace(directory: StrPath, options: Mapping[str, Any]) -> Workspace:
    """Build and train a project. Without a manifest or any input, the app asks for files."""
    path, config = Path(directory).absolute(), BuildConfig(**options)
    has_inputs = any(
        (config.bitext, config.pairs, config.interlinear, config.text, config.gold, config.fetch)
    )
    if not (has_inputs or (path / MANIFEST_FILE).exists()):
        create_directory(path)
        return Workspace(path, None, options)
    session = ReviewSession(path, **options)
    session.train()
    return Workspace(path, session, {"jobs": config.jobs})


def create_app(workspace: Workspace, token: str, port: int) -> ASGIApp:
    """Return the app, all of whose paths start with `token`."""
    assets = {
        f"{directory}/{file.name}"
        for directory in ("app", "shared")
        for file in FRONTEND.joinpath(directory).iterdir()
    }

    def send_asset(request: Request) -> Response:
        if (path := request.path_params["path"] or "app/index.html") not in assets:
            raise HTTPException(404, "There is no such page.")
        return Response(read_asset(path), media_type=_MEDIA_TYPES[path.rpartition(".")[2]])

    routes = [
        Mount(f"/{token}/api", routes=Api(workspace).create_routes()),
        Route(f"/{token}/{{path:path}}", send_asset),
    ]
    error_types = HTTPException, TagferryError, OSError, msgspec.DecodeError
    app = Starlette(routes=routes, exception_handlers=dict.fromkeys(error_types, _send_error))
    return AccessControl(app, token, port)


def create_server(workspace: Workspace, listener: socket.socket) -> tuple[uvicorn.Server, str]:
    """Return a server for the socket `listener`, and the address of its page."""
    token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
    config = uvicorn.Config(
        create_app(workspace, token, port),
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config), f"http://{HOST}:{port}/{token}/"


def serve(
    directory: StrPath, options: Mapping[str, Any], port: int, on_ready: Callable[[str], None]
) -> None:
    """Serve a project until the process is interrupted. Port 0 selects a free port."""
    if not 0 <= port <= _MAX_PORT:
        raise InputError(f"`port` is {port}, and must be from 0 to {_MAX_PORT}.")
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        problem = f"port {port} cannot be opened ({error.strerror})."
        raise OutputError(f"{problem} Choose another `port`, or leave it out.") from None
    with listener:
        server, url = create_server(open_workspace(directory, options), listener)
        on_ready(url)
        server.run([listener])


def _send_error(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return create_json_response({"error": error.detail}, error.status_code)
    is_client_error = isinstance(error, InputError | msgspec.DecodeError)
    return create_json_response({"error": str(error)}, 400 if is_client_error else 500)
