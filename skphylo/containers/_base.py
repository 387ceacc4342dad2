"""What all containers share: unique taxon names, and no way to change them."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NoReturn, Self

import numpy as np

from skphylo.exceptions import InputError, listing


class Container:
    """An immutable object about named taxa."""

    names: tuple[str, ...]

    def _freeze(self, **fields: Any) -> None:
        for value in fields.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
        self.__dict__.update(fields)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._freeze(**state)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable: build a new one instead of setting {name!r}")

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def n_taxa(self) -> int:
        """The number of taxa."""
        return len(self.names)

    def index(self, names: Iterable[str]) -> np.ndarray:
        """The position of each of `names` in ``self.names``."""
        position = {name: i for i, name in enumerate(self.names)}
        names = list(names)
        if absent := [name for name in names if name not in position]:
            raise InputError(f"the {type(self).__name__} has no taxon named {listing(absent)}")
        return np.array([position[name] for name in names], dtype=np.intp)


def unique_names(names: Iterable[str]) -> tuple[str, ...]:
    """The names as a tuple of strings: at least one, and all different."""
    names = tuple(map(str, names))
    if not names:
        raise InputError("there are no taxa")
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise InputError(f"taxon names must be unique, but these are repeated: {listing(repeated)}")
    return names
