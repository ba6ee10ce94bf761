"""Work that only the user's own process can do, such as reading its input or opening an editor."""

# Set by the warm process when it starts.
is_warm_process = False


class LeftToCaller(BaseException):
    """The warm process gives a command back, and its caller runs it from the start."""


def require_own_process() -> None:
    if is_warm_process:
        raise LeftToCaller
