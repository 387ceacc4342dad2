"""What the commands say on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


def say(message: str) -> None:
    """Print one line. Control characters, which a file's name or text may hold, are shown as escapes."""
    line = "".join(c if c.isprintable() else repr(c)[1:-1] for c in message)
    if bars := sys.modules.get("tqdm"):  # keeps a progress bar below the message
        bars.tqdm.write(f"skphylo: {line}", file=sys.stderr)
    else:
        print(f"skphylo: {line}", file=sys.stderr)


@contextmanager
def announce_compilation() -> Iterator[None]:
    """Say once that numba is compiling, if it is. Kernels that come from its cache raise no event."""
    from numba.core import event

    class Announcer(event.Listener):
        silent = True

        def on_start(self, _: object) -> None:
            if self.silent:
                self.silent = False
                say("compiling numerical code for this machine; later runs skip this step")

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield
