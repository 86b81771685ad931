"""The JSON interface, which docs/web.md describes. Shapes go by number, so no request can name a file."""

import base64
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from shapeseek.core.messages import printable
from shapeseek.geometry.measures import Size
from shapeseek.index.answers import Answer, Match
from shapeseek.index.model import Hit
from shapeseek.index.searching import Index
from shapeseek.meshes.suffixes import SUFFIXES, suffix_of, why_unreadable
from shapeseek.web.preview import preview
from shapeseek.web.session import Session

router = APIRouter(prefix="/api")
_BINARY = "application/octet-stream"


def _session(request: Request) -> Session:
    return request.app.state.session


Running = Annotated[Session, Depends(_session)]


def _index(session: Running, edition: str | None = None) -> Index:
    index = session.index
    if edition not in (None, index.edition):
        raise HTTPException(409, "the index has been updated, and its shapes have new numbers")
    return index


Current = Annotated[Index, Depends(_index)]


def _row(id: int, index: Current) -> int:
    if not 0 <= id < len(index):
        raise HTTPException(404, f"there is no shape {id}")
    return id


Row = Annotated[int, Depends(_row)]
Count = Annotated[int, Query(ge=1, le=1000)]
Share = Annotated[float | None, Query(ge=0, allow_inf_nan=False, description="0.1 for 10%")]


@router.get("/index")
def about(index: Current) -> dict[str, object]:
    """The collection's name and size, its method, and the formats that can be searched for."""
    fields = {"name": printable(index.root.resolve().name), "shapes": len(index), "method": index.method}
    return fields | {"edition": index.edition, "formats": [suffix for suffix in SUFFIXES if not why_unreadable(suffix)]}


@router.get("/map", response_class=Response)
def places(session: Running, index: Current) -> Response:
    """The map: x, y and a hue for each shape, as float32."""
    return Response(np.ascontiguousarray(session.map(index), "<f4").tobytes(), media_type=_BINARY)


@router.get("/shapes")
def find(
    index: Current, name: Annotated[str, Query(max_length=1000)] = "", limit: Count = 20
) -> list[dict[str, object]]:
    """The files and parts that have all these words in their path and name."""
    return [
        {"id": item.row, "path": item.name, "part": item.part_name or None}
        for item in index.catalogue.named(name, limit)
    ]


@router.get("/shapes/{id}")
def shape(index: Current, row: Row) -> dict[str, object]:
    """One shape's path, part, label, size, copies and uses."""
    size = Size.of(index.model.sizes.measures[row])
    record = Match.of(index.catalogue.of_row(row), size, Hit(row, 0.0, "same"), None).record()
    return {name: record[name] for name in ("id", "path", "part", "label", "size", "copies", "used_in")}


@router.get("/shapes/{id}/neighbours")
def neighbours(index: Current, row: Row, k: Count = 10, size_within: Share = None) -> dict[str, object]:
    """The shapes that are most like an indexed one."""
    return index.neighbours(row, k, size_within).record()


@router.get("/shapes/{id}/thumbnail", response_class=Response)
def thumbnail(index: Current, row: Row, edition: str | None = None) -> Response:
    """A shape's picture, as a PNG."""
    if (picture := index.pictures([row])[0]) is None:
        raise HTTPException(404, "the index has no picture of this shape")
    caching = "private, max-age=31536000" if edition else "no-store"
    return Response(picture, media_type="image/png", headers={"Cache-Control": caching})


@router.get("/shapes/{id}/mesh", response_class=Response)
def mesh(session: Running, index: Current, row: Row) -> Response:
    """A light copy of the shape: from the index if it keeps the mesh, or from a file that is as it was indexed."""
    with session.reading:
        if shape := index.verifier.shape_of(row):
            return Response(preview(shape, index.settings.up or "z"), media_type=_BINARY)
    raise HTTPException(404, "its file has moved or changed since it was indexed")


@router.post("/query")
async def query(
    request: Request, session: Running, index: Current, name: str, k: Count = 10, size_within: Share = None
) -> dict[str, object]:
    """The shapes that are most like the file in the request's body. The suffix of `name` gives its format."""
    most = request.app.state.most_bytes
    too_large = HTTPException(413, f"the file is larger than the limit of {most // 2**20:,} MB")
    if reason := why_unreadable(suffix_of(name)):
        raise HTTPException(415, reason)
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large

    def answered(file: Path) -> Answer:
        with session.reading:
            return index.query_many([file], k, size_within=size_within, pictures=True)[0]

    with tempfile.TemporaryDirectory() as scratch:
        with (upload := Path(scratch, f"upload{suffix_of(name)}")).open("wb") as file:
            async for chunk in request.stream():
                if file.tell() + len(chunk) > most:
                    raise too_large
                file.write(chunk)
        answer = await run_in_threadpool(answered, upload)
    if answer.error:
        raise HTTPException(422, f"{name}: {answer.error}")
    return replace(answer, query=name).record() | {"picture": base64.b64encode(answer.picture or b"").decode()}
