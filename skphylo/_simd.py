"""Vectors of 16 lanes for numba kernels, which LLVM maps onto whatever vector registers the machine has.

numba vectorises a loop only where it can prove that arrays do not overlap, and the loops of the likelihood and of
parsimony read and write one pool. Inside kernels, vectors of float32 or int32 take Python's operators, with each other
or with scalars. `load` and `store` check no bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from skphylo._intrinsics import address, call, intrinsic

LANES = 16


class Vector(types.Type):
    """The numba type of `LANES` values."""

    def __init__(self, dtype: types.Type) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), LANES))


FLOATS, INTS = Vector(types.float32), Vector(types.int32)
_INT = ir.IntType(32)
_INTS, _FLOATS = ir.VectorType(_INT, LANES), ir.VectorType(ir.FloatType(), LANES)


def _broadcast(context: Any, builder: Any, value: Any, kind: types.Type, vector: Vector) -> Any:
    if kind == vector:
        return value
    empty = ir.Constant(context.get_value_type(vector), None)
    first = builder.insert_element(empty, context.cast(builder, value, kind, vector.dtype), _INT(0))
    return builder.shuffle_vector(first, empty, ir.Constant(_INTS, None))


def _define(operators: list[Any], on_floats: Callable[..., Any] | None, on_ints: Callable[..., Any] | None) -> None:
    class Typing(AbstractTemplate):
        def generic(self, arguments: tuple[types.Type, ...], keywords: Any) -> Any:
            vectors = {argument for argument in arguments if isinstance(argument, Vector)}
            return vectors.pop()(*arguments) if len(vectors) == 1 else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = signature.return_type
        operands = [_broadcast(context, builder, *pair, vector) for pair in zip(values, signature.args, strict=True)]
        instruction: Any = on_floats if vector == FLOATS else on_ints
        return instruction(builder, *operands)

    for function in operators:
        infer_global(function)(type("Typing", (Typing,), {}))
        for kinds in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
            lower_builtin(function, *kinds)(lower)


def maximum(a: Any, b: Any) -> Any:
    """The larger value in each lane."""
    raise NotImplementedError("only kernels have vectors")


_FUSED = ("contract",)
_define([operator.add, operator.iadd], lambda b, x, y: b.fadd(x, y, flags=_FUSED), ir.IRBuilder.add)
_define([operator.sub, operator.isub], lambda b, x, y: b.fsub(x, y, flags=_FUSED), ir.IRBuilder.sub)
_define([operator.mul, operator.imul], lambda b, x, y: b.fmul(x, y, flags=_FUSED), ir.IRBuilder.mul)
_define([operator.truediv], ir.IRBuilder.fdiv, None)
_define([operator.and_, operator.iand], None, ir.IRBuilder.and_)
_define([operator.or_, operator.ior], None, ir.IRBuilder.or_)
_define([operator.xor], None, ir.IRBuilder.xor)
_define([operator.lshift], None, ir.IRBuilder.shl)
_define([operator.rshift], None, ir.IRBuilder.ashr)
_define(
    [maximum],
    lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y),
    lambda b, x, y: b.select(b.icmp_signed(">", x, y), x, y),
)


def _address(context: Any, builder: Any, array_type: types.Array, array: Any, index: Any) -> Any:
    start = address(context, builder, array_type, array, builder.mul(index, index.type(LANES)))
    return builder.bitcast(start, context.get_value_type(Vector(array_type.dtype)).as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Vector number `index` of a C-ordered array, whatever its shape."""
    return Vector(array.dtype)(array, types.intp), lambda c, b, _, v: b.load(_address(c, b, array, *v), align=4)


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Set vector number `index` of a C-ordered array."""

    def lower(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.intp, Vector(array.dtype)), lower


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """A float32 or int32 vector that has `value` in every lane."""
    vector = FLOATS if isinstance(value, types.Float) else INTS
    return vector(value), lambda context, builder, _, values: _broadcast(context, builder, values[0], value, vector)


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        if vector == INTS:
            return call(builder, f"llvm.vector.reduce.add.v{LANES}i32", _INT, values[0])
        name, zero = f"llvm.vector.reduce.fadd.v{LANES}f32", ir.FloatType()(-0.0)
        return call(builder, name, zero.type, zero, values[0], fastmath=("reassoc",))

    return vector.dtype(vector), lower


@intrinsic
def bit_count(_: Any, vector: Any) -> Any:
    """The number of set bits in each lane."""
    return INTS(INTS), lambda c, builder, s, values: call(builder, f"llvm.ctpop.v{LANES}i32", _INTS, values[0])


@intrinsic
def reinterpret(_: Any, vector: Any) -> Any:
    """The same bits as the other kind of vector."""
    other = INTS if vector == FLOATS else FLOATS
    return other(vector), lambda context, builder, _, values: builder.bitcast(values[0], context.get_value_type(other))


@intrinsic
def to_floats(_: Any, vector: Any) -> Any:
    """The same numbers as floats."""
    return FLOATS(INTS), lambda context, builder, _, values: builder.sitofp(values[0], _FLOATS)
