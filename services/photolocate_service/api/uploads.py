"""Reading a posted photo and its parameters, as the fields of a queue entry."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from python_multipart.exceptions import FormParserError
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from photolocate.errors import InputError
from photolocate.inputs.limits import check_photo_bytes
from photolocate_service.api.admission import Admission
from photolocate_service.errors import StalledUploadError
from photolocate_service.queue.entries import Entry, make_fields

STALLED_AFTER_S = 30.0
FORM_BYTES = 2**16  # Room for a multipart form's boundaries and other fields.

_PARAMETERS = {
    "name": ("string", "Comes back as the result's `photo`, or the reference's `source`."),
    "min_confidence": ("number", "Answer `unknown` below this; 0 always gives the best guess."),
    "within": ("string", "LAT,LON,KM: search only this circle."),
    "lat": ("number", "Without `lat` and `lon`, the photo's own metadata is used."),
    "lon": ("number", "Degrees east."),
    "place": ("string", "The reference's label."),
}


@asynccontextmanager
async def uploaded(request: Request, kind: str, admission: Admission) -> AsyncIterator[Entry]:
    """The entry, for as long as it counts against `admission`."""
    admission.check()
    check_photo_bytes(int(request.headers.get("content-length", 0)) - FORM_BYTES)
    with admission.memory() as take:
        chunks, texts = body_chunks(request, take), dict(request.query_params)
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            photo, form_texts = await _read_form(request, chunks)
            texts = form_texts | texts
        else:
            photo = b"".join([chunk async for chunk in chunks])
        check_photo_bytes(len(photo))
        if texts.keys() & {"as", "photo"}:
            raise InputError("`as` and `photo` are not parameters; send the photo as the body")
        with admission.turn():
            yield Entry("", make_fields(photo, texts | {"as": kind}))


def described(*parameters: str) -> dict[str, Any]:
    """OpenAPI for a route that takes a photo."""
    file = {"type": "string", "format": "binary"}
    form = {"type": "object", "properties": {"photo": file}, "required": ["photo"]}
    content = {
        "application/octet-stream": {"schema": file},
        "multipart/form-data": {"schema": form},
    }
    return {
        "requestBody": {"required": True, "content": content},
        "parameters": [
            {"name": name, "in": "query", "schema": {"type": kind}, "description": meaning}
            for name, (kind, meaning) in _PARAMETERS.items()
            if name in parameters
        ],
    }


async def body_chunks(request: Request, take: Callable[[int], None]) -> AsyncGenerator[bytes]:
    size, stream = 0, request.stream()
    while True:
        try:
            async with asyncio.timeout(STALLED_AFTER_S):
                chunk = await anext(stream, None)
        except (TimeoutError, ClientDisconnect):
            raise StalledUploadError("the upload stopped before its end") from None
        if chunk is None:
            return
        size += len(chunk)
        check_photo_bytes(size - FORM_BYTES)
        take(len(chunk))
        yield chunk


async def _read_form(
    request: Request, chunks: AsyncGenerator[bytes]
) -> tuple[bytes, dict[str, str]]:
    try:
        form = await MultiPartParser(request.headers, chunks, max_files=1, max_fields=16).parse()
    except (MultiPartException, FormParserError) as error:
        raise InputError(f"the multipart form cannot be read: {error}") from None
    try:
        if not isinstance(file := form.get("photo"), UploadFile):
            raise InputError("the form needs a file in its `photo` field")
        texts = {key: value for key, value in form.items() if isinstance(value, str)}
        return await file.read(), ({"name": file.filename} if file.filename else {}) | texts
    finally:
        await form.close()
