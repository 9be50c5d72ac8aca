"""The route that writes results as a file, with the writers that `photolocate locate` uses."""

import asyncio
import io
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from starlette.exceptions import HTTPException

from photolocate.errors import InputError
from photolocate.outputs.formats import Format, write_rows
from photolocate_service.api.backend import backend_of
from photolocate_service.api.uploads import body_chunks

MAX_BYTES = 16 * 2**20  # Over 50,000 results without their matches.
_MEDIA_TYPES = {
    "csv": "text/csv",
    "geojson": "application/geo+json",
    "gpx": "application/gpx+xml",
    "kml": "application/vnd.google-earth.kml+xml",
}

routes = APIRouter()


class Row(BaseModel):
    """A result. `review` says whether a person accepted its position, or moved it."""

    photo: str | None = None
    status: Literal["located", "unknown", "error"]
    lat: float | None = Field(None, ge=-90, le=90)
    lon: float | None = Field(None, ge=-180, le=180)
    radius_m: int | None = None
    confidence: float | None = Field(None, ge=0, le=1)
    place: str | None = None
    near: str | None = None
    error: str | None = None
    review: Literal["accepted", "moved"] | None = None


_ROWS = TypeAdapter(list[Row])
_BODY = {"application/json": {"schema": {"type": "array", "items": Row.model_json_schema()}}}


@routes.post(
    "/v1/export",
    response_class=Response,
    openapi_extra={"requestBody": {"required": True, "content": _BODY}},
)
async def export(
    request: Request,
    form: Annotated[Literal["csv", "geojson", "gpx", "kml"], Query(alias="format")] = "csv",
) -> Response:
    """A list of results, written as a file."""
    admission, body = backend_of(request).submitting, bytearray()
    with admission.memory() as take:
        async for chunk in body_chunks(request, take):
            body += chunk
            if len(body) > MAX_BYTES:
                raise HTTPException(413, f"send at most {MAX_BYTES >> 20} MiB of results at once")
        with admission.turn():
            text = await asyncio.to_thread(_write, body, Format(form))
    headers = {"Content-Disposition": f'attachment; filename="photolocate.{form}"'}
    return Response(text, headers=headers, media_type=_MEDIA_TYPES[form])


def _write(body: bytearray, form: Format) -> str:
    try:
        rows = _ROWS.validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        raise RequestValidationError([{**first, "loc": ("body", *first["loc"])}]) from None
    if any((row.lat is None) != (row.lon is None) for row in rows):
        raise InputError("give both lat and lon, or neither")
    write_rows(map(vars, rows), list(Row.model_fields), form, out := io.StringIO())
    return out.getvalue()
