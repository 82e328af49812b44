"""The one exception of the package."""


class Error(RuntimeError):
    """A call has failed, on every rank and with the same message.

    `code` is "invalid_argument", "unsupported", "result_overflow", "input_overflow",
    "init_overflow", "exception" or "mpi". `rank` is where the cause lies, and `index` is the first
    global index that does not fit. Each of those two is None if there is none.
    """

    code: str
    rank: int | None
    index: int | None

    __module__ = "distscan"
