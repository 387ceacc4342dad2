"""Machine instructions that kernels need and numba does not offer."""

from typing import Any

from numba import extending, types

intrinsic: Any = extending.intrinsic  # its annotations count the typing context among a caller's arguments


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    """The number of bits that are set in a 64-bit word."""
    return types.int64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(*arguments)


@intrinsic
def lesser(_: Any, first: Any, second: Any) -> Any:
    """The lesser of two floats, neither of which is NaN. Unlike `min`, it lets a loop vectorise."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = ["nnan", "nsz"]
        return builder.select(builder.fcmp_ordered("<", *arguments, flags=flags), *arguments, flags=flags)

    return types.float64(types.float64, types.float64), generate
