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


class StalledUploadError(PhotolocateError):
    status = 408


class ServiceError(PhotolocateError):
    """The service refused a client's request, or could not be reached."""

    def __init__(self, message: str, status: int = 502) -> None:
        super().__init__(message)
        self.status = status


class StartError(PhotolocateError):
    """The service cannot start as it was asked to."""
