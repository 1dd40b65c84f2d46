"""The `conclave` command."""

import sys

from . import _native


def main() -> int:
    """Runs the command line, and gives its exit status."""
    # The engine prints the rows itself, and a protocol's `print` must not get among them.
    sys.stdout = sys.stderr
    return _native.main(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
