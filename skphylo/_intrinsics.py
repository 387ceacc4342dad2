"""Machine instructions that kernels need and numba does not offer."""

import os
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed

intrinsic: Any = extending.intrinsic  # its annotations count the typing context among a caller's arguments
AHEAD = 12  # the steps of a short loop for which a `prefetch` from main memory takes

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


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading an entry of a C-ordered array into the cache. An index out of bounds does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.bitcast(
            address(context, builder, array, arguments[0], arguments[1], inbounds=False), cgutils.voidptr_t
        )
        call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, *map(cgutils.int32_t, (0, 3, 1)))  # read, keep, data

    return types.void(array, types.intp), generate


@intrinsic
def pointers(_: Any, fields: Any) -> Any:
    """A named tuple in which each array but the first has become a bare pointer, with no length and no bounds.

    An array is seven words to pass and to unpack, so functions that hand on a dozen take twice as long to compile.
    """
    arrays = [index for index, field in enumerate(fields) if isinstance(field, types.Array)][1:]
    kinds = [types.CPointer(field.dtype) if index in arrays else field for index, field in enumerate(fields)]

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = cgutils.unpack_tuple(builder, arguments[0])
        for index in arrays:
            values[index] = address(context, builder, fields[index], values[index], cgutils.intp_t(0))
        return impl_ret_borrowed(
            context, builder, signature.return_type, context.make_tuple(builder, signature.return_type, values)
        )

    return types.NamedTuple(kinds, fields.instance_class)(fields), generate


def call(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    """For the code of an intrinsic: call one of LLVM's functions."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments, **options)


def address(context: Any, builder: Any, kind: types.Type, array: Any, index: Any, inbounds: bool = True) -> Any:
    """For the code of an intrinsic: where an entry lies, from a pointer or in a C-ordered array of any shape."""
    if isinstance(kind, types.Array):
        array = builder.extract_value(array, context.data_model_manager[kind].get_field_position("data"))
    return builder.gep(array, [index], inbounds=inbounds)
