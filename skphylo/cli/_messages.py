"""What the commands say on standard error."""

import sys
from typing import Any


def say(message: str) -> None:
    """Print one line. Control characters, which a file's name or text may hold, are shown as escapes."""
    line = "".join(c if c.isprintable() else repr(c)[1:-1] for c in message)
    if bars := sys.modules.get("tqdm"):  # keeps a progress bar below the message
        bars.tqdm.write(f"skphylo: {line}", file=sys.stderr)
    else:
        print(f"skphylo: {line}", file=sys.stderr)


def announcer() -> Any:
    """A listener that says once that numba is compiling. Kernels that come from its cache raise no event."""
    from numba.core import event

    class Announcer(event.Listener):
        silent = True

        def on_start(self, _: object) -> None:
            if self.silent:
                self.silent = False
                say("compiling numerical code for this machine; later runs skip this step")

        def on_end(self, _: object) -> None:
            pass

    return Announcer()


def describe(data: Any) -> str:
    """What was read: an alignment with its alphabet, which may be a guess, or a matrix."""
    if not hasattr(data, "alphabet"):
        return f"distances between {data.n_taxa} taxa"
    return f"{data.n_taxa} taxa, {data.n_sites} sites, read as {'DNA' if data.alphabet.name == 'dna' else 'protein'}"
