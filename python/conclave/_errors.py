"""Why a command gave no answer."""


class Error(Exception):
    """Why there is no answer. The message names the cause and the cure."""


class UsageError(Error, ValueError):
    """Bad usage or input: status 2 on the command line."""


class LimitError(Error):
    """A limit was reached before anything could be decided: status 3."""


class ProtocolError(Error):
    """The protocol misbehaved: status 1. If it raised an exception, that is the `__cause__`."""
