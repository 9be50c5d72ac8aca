"""What can go wrong. Each message says what was wrong, where, and what to do next."""


class PhotolocateError(Exception):
    """Base of every error raised on purpose. `status` is the HTTP status that reports it."""

    status = 500


class LibraryError(PhotolocateError):
    """The library is missing, damaged, too new or cannot be written."""


class ModelError(LibraryError):
    """The `hybrid` method's packages or weights are missing, or are not the library's."""


class InputError(PhotolocateError, ValueError):
    """A setting, an argument or a table is unusable."""

    status = 400


class PhotoError(InputError):
    """One photo cannot be read. The others go on."""


class PhotoTooLargeError(PhotoError):
    """A photo is past the limit on bytes or pixels."""

    status = 413


class NotAPhotoError(PhotoError):
    """The bytes are in no picture format that can be read."""

    status = 415
