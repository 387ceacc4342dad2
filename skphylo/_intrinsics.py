"""Machine instructions that kernels need and numba does not offer."""

import os
from typing import Any

from numba import extending, types

intrinsic: Any = extending.intrinsic  # its annotations count the typing context among a caller's arguments

give_way = types.ExternalFunction("SwitchToThread" if os.name == "nt" else "sched_yield", types.int32())
"""Offer this core to another thread."""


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


@intrinsic
def acquire(_: Any, array: Any, index: Any) -> Any:
    """An entry of an int64 array, and with it a view of all that the thread which released it had written."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(address(context, builder, array, *arguments), "acquire", 8)

    return types.int64(array, types.intp), generate


@intrinsic
def release(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Set an entry of an int64 array, for another thread to `acquire`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store_atomic(arguments[2], address(context, builder, array, *arguments[:2]), "release", 8)

    return types.void(array, types.intp, types.int64), generate


def address(context: Any, builder: Any, array_type: types.Array, array: Any, index: Any) -> Any:
    """For the code of an intrinsic: the pointer to an entry of a C-ordered array, whatever its shape."""
    return builder.gep(
        builder.extract_value(array, context.data_model_manager[array_type].get_field_position("data")),
        [index],
        inbounds=True,
    )
