"""The command line. Each public module of this package is one command.

A command has a docstring, ``add_arguments(parser)`` and ``run(arguments)``, which may return an exit status.
It imports what is slow to import inside ``run``, because ``--help`` loads every command.
"""

from skphylo.cli._main import main

__all__ = ["main"]
