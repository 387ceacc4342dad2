"""Finding the commands, and turning what goes wrong in them into one line each."""

import argparse
import atexit
import gc
import os
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from skphylo import __version__
from skphylo.cli._messages import announcer, say
from skphylo.exceptions import DataWarning, InputError

_FIRST = ("tree", "distances", "compare")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see '{self.prog} --help')\n")


def build_parser() -> argparse.ArgumentParser:
    """The parser of ``skphylo`` and all its commands."""
    parser = _Parser(prog="skphylo", description="Phylogenetic trees from learned distances, and phylogenetic PCA.")
    parser.add_argument("--version", action="version", version=f"skphylo {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    found = [module.name for module in pkgutil.iter_modules([os.path.dirname(__file__)]) if module.name[0] != "_"]
    for name in sorted(found, key=lambda name: _FIRST.index(name) if name in _FIRST else len(_FIRST)):
        module = import_module(f"skphylo.cli.{name}")
        description = module.__doc__ or ""
        command = commands.add_parser(
            name.replace("_", "-"),
            help=description.partition("\n")[0],
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def collect_less_garbage() -> None:
    """Spare a short process the searches for cycles among the objects of torch and numba, which never die."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status: 0 for success, 1 for bad input, 2 for bad usage, 130 for Ctrl-C."""
    if argv is None:  # the process is ours
        argv = sys.argv[1:]
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
        collect_less_garbage()
    arguments = build_parser().parse_args(argv or ["--help"])
    try:
        from numba.core.event import install_listener

        with warnings.catch_warnings(), install_listener("numba:compile", announcer()):
            warnings.simplefilter("always", DataWarning)
            warnings.showwarning = lambda message, *args, **kwargs: say(f"warning: {message}")
            return arguments.run(arguments) or 0
    except BrokenPipeError:  # the reader, such as `head`, has what it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        say("interrupted")
        return 130
    except OSError as error:
        say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    except InputError as error:
        say(f"error: {error}")
    except MemoryError:
        say("error: out of memory")
    return 1
