"""The HTTP API. Each endpoint parses its request, calls the session, and returns JSON."""

import json
import secrets
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from typing import Any

import anyio
import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from tagferry.errors import InputError
from tagferry.review.export import list_corpora
from tagferry.review.project.layout import EXPORTS_DIRECTORY, MODEL_FILE
from tagferry.review.project.manifest import create_directory, read_config
from tagferry.review.project.uploads import Upload, Uploads, validate_file_name
from tagferry.review.queries import Query
from tagferry.review.server import views
from tagferry.review.server.workspace import Workspace

_MAX_JSON_SIZE = 2_000_000
_MAX_PAGE_SIZE = 100


class _QueryBody(msgspec.Struct, rename="camel"):
    word: str
    sentence: list[str] | None = None
    index: int | None = None
    is_audit: bool = False

    def to_query(self) -> Query:
        return Query(self.word, self.sentence, self.index, self.is_audit)


class _AnnotationBody(msgspec.Struct):
    query: _QueryBody
    tags: list[str]


class _Search(msgspec.Struct):
    pattern: str = ""
    tag: str = ""
    offset: int = 0
    limit: int = 20


def create_json_response(content: object, status_code: int = 200) -> Response:
    """Serialize `content`, in which a dataclass becomes an object."""
    return Response(json.dumps(content, default=vars), status_code, media_type="application/json")


class Api:
    """The endpoints of one workspace."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def create_routes(self) -> list[Route]:
        """Return the routes, relative to `api/`."""
        workspace, get_session = self._workspace, self._workspace.get_session
        return [
            _create_route("GET", "/status", lambda: views.describe_status(workspace)),
            _create_route("GET", "/question", lambda: self._get_question(is_audit=False)),
            _create_route("GET", "/audit-question", lambda: self._get_question(is_audit=True)),
            _create_route("POST", "/question", self._describe_query, _QueryBody),
            _create_route("GET", "/annotations", lambda: views.describe_annotations(get_session())),
            _create_route("PUT", "/annotations", self._add_annotation, _AnnotationBody),
            _create_route("DELETE", "/annotations", self._remove_annotation, _QueryBody),
            _create_route("POST", "/changes/{change_id:int}/undo", self._undo_change),
            _create_route("GET", "/sentences", self._search_sentences, _Search),
            _create_route("GET", "/overview", lambda: views.describe_overview(get_session())),
            _create_route("POST", "/exports/model", self._export_model),
            _create_route("POST", "/exports/corpora/{index:int}", self._export_corpus),
            Route("/exports/{name}", self._download_export),
            Route("/uploads/{name}", self._receive_upload, methods=["PUT"]),
            _create_route("DELETE", "/uploads/{name}", self._delete_upload),
            _create_route("POST", "/previews", self._preview_uploads, list[Upload]),
            _create_route("POST", "/build", self._start_build, list[Upload]),
        ]

    def _get_question(self, *, is_audit: bool) -> object:
        session = self._workspace.get_session()
        queries = session.select_audit_queries(1) if is_audit else session.select_queries(1)
        return views.describe_question(session, queries[0]) if queries else None

    def _describe_query(self, body: _QueryBody) -> object:
        return views.describe_question(self._workspace.get_session(), body.to_query())

    def _add_annotation(self, body: _AnnotationBody) -> int:
        change = self._workspace.get_session().add_annotation(body.query.to_query(), body.tags)
        return self._workspace.record_change(change)

    def _remove_annotation(self, body: _QueryBody) -> int:
        change = self._workspace.get_session().remove_annotation(body.to_query())
        return self._workspace.record_change(change)

    def _undo_change(self, change_id: int) -> None:
        if change_id >= len(self._workspace.changes):
            raise InputError(f"there is no change {change_id} to undo.")
        self._workspace.get_session().undo(self._workspace.changes[change_id])
        self._workspace.start_training()

    def _search_sentences(self, search: _Search) -> object:
        session, limit = self._workspace.get_session(), min(search.limit, _MAX_PAGE_SIZE)
        total, lines = session.search_concordance(
            search.pattern, tag=search.tag or None, offset=search.offset, limit=limit
        )
        return {"total": total, "sentences": views.describe_lines(session, lines)}

    def _export_model(self) -> object:
        directory = self._workspace.directory
        path = (directory / EXPORTS_DIRECTORY / MODEL_FILE).with_stem(directory.name.lstrip("."))
        create_directory(path.parent)
        self._workspace.get_session().export_model(path)
        return {"name": path.name, "path": str(path)}

    def _export_corpus(self, index: int) -> object:
        session = self._workspace.get_session()
        if index >= len(corpora := list_corpora(session.config)):
            raise InputError(f"the project has no corpus {index}.")
        path = session.export_corpus(corpora[index])
        return {"name": path.name, "path": str(path)}

    def _download_export(self, request: Request) -> Response:
        for path in (self._workspace.directory / EXPORTS_DIRECTORY).glob("*"):
            if path.name == request.path_params["name"] and path.is_file():
                return FileResponse(path, media_type="application/octet-stream", filename=path.name)
        raise HTTPException(404, "There is no such export.")

    def _get_uploads(self) -> Uploads:
        workspace = self._workspace
        config = replace(read_config(workspace.directory), **workspace.options)
        return Uploads(workspace.directory, config)

    async def _receive_upload(self, request: Request) -> Response:
        name, uploads = validate_file_name(request.path_params["name"]), self._get_uploads()
        create_directory(uploads.directory)
        temporary = uploads.directory / f".upload-{secrets.token_hex(8)}"
        try:
            async with await anyio.open_file(temporary, "xb") as file:
                async for chunk in _stream_body(request, views.MAX_UPLOAD_SIZE):
                    await file.write(chunk)
            await run_in_threadpool(uploads.add_file, temporary, name)
        finally:
            temporary.unlink(missing_ok=True)
        return create_json_response(None)

    def _delete_upload(self, name: str) -> None:
        self._get_uploads().get_path(name).unlink()

    def _preview_uploads(self, chosen: list[Upload]) -> object:
        return [preview._asdict() for preview in self._get_uploads().create_previews(chosen)]

    def _start_build(self, uploads: list[Upload]) -> None:
        self._workspace.start_build(self._get_uploads().create_options(uploads))


def _create_route(
    method: str, path: str, handle: Callable[..., object], argument_type: Any = None
) -> Route:
    """Run `handle` in a thread, with the parsed body or query string, and the path parameters."""

    async def respond(request: Request) -> Response:
        arguments = []
        if argument_type and method == "GET":
            arguments = [msgspec.convert(dict(request.query_params), argument_type, strict=False)]
        elif argument_type:
            body = b"".join([chunk async for chunk in _stream_body(request, _MAX_JSON_SIZE)])
            arguments = [msgspec.json.decode(body, type=argument_type)]
        result = await run_in_threadpool(handle, *arguments, **request.path_params)
        return create_json_response(result)

    return Route(path, respond, methods=[method])


async def _stream_body(request: Request, max_size: int) -> AsyncIterator[bytes]:
    """Yield the body of a request. One that declares or reaches more than `max_size` is refused."""
    error = HTTPException(413, f"The request is larger than the limit of {max_size / 1e6:g} MB.")
    if int(request.headers.get("content-length", 0)) > max_size:
        raise error
    size = 0
    async for chunk in request.stream():
        if (size := size + len(chunk)) > max_size:
            raise error
        yield chunk
