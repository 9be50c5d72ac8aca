"""Errors as `application/problem+json` (RFC 9457)."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from ray.exceptions import RayError
from redis import RedisError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse

from photolocate.errors import PhotolocateError

EXPECTED = PhotolocateError, HTTPException, RequestValidationError, RedisError, RayError
RETRY_AFTER_S = 1


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    body = {"title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    retry = {"Retry-After": str(RETRY_AFTER_S)} if status == 503 else {}
    return JSONResponse(body, status, {**retry, **(headers or {})}, "application/problem+json")


async def explain(_request: Request, error: Exception) -> JSONResponse:
    match getattr(error, "cause", error):  # Ray wraps what an actor raised.
        case PhotolocateError() as ours:
            return problem(ours.status, str(ours))
        case HTTPException(status_code=status, detail=detail, headers=headers):
            return problem(status, detail, headers)
        case RequestValidationError() as invalid:
            return problem(400, "; ".join(f"{e['loc'][-1]}: {e['msg']}" for e in invalid.errors()))
        case RedisError() as cause:
            return problem(503, f"the queue cannot be reached ({type(cause).__name__})")
        case RayError() | TimeoutError():
            return problem(503, "the library's owner cannot be reached; try again shortly")
    return problem(500, "the service failed; its log has the cause")
