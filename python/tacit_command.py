"""The `tacit` command that pip installs. It stands outside the package so as to start quickly."""

import os
import signal
import sys


def main() -> None:
    # Python ignores this signal, and a program inherits that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "tacit", "tacit"), sys.argv)
