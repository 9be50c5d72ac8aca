"""Errors that only the service raises."""

from photolocate.errors import PhotolocateError


class NotFoundError(PhotolocateError):
    status = 404


class KeyReusedError(PhotolocateError):
    """An idempotency key came back with a different request."""

    status = 422


class UnavailableError(PhotolocateError):
    """Worth trying again shortly."""

    status = 503


class StartError(PhotolocateError):
    """The service cannot start as it was asked to."""
