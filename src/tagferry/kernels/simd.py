"""Vectors of float32 as values inside kernels, so that `a * b + c` is a few SIMD instructions.

Numba does not vectorize loops as short as a tag set, and a NumPy expression allocates. A `Vector`
lives in registers, mixes with scalars, and LLVM maps it onto any processor.
"""

import operator
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

type Width = tuple[tuple[()], ...]
"""A vector length as a kernel argument: a tuple of that many empty tuples.

Its length is part of its Numba type and it holds no data. So `len(width)` is a compile-time
constant, and a kernel is compiled once for each size of tag set.
"""

BLOCK_SIZE = 16
"""The length of a vector over sentence positions or clusters."""

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_READABLE_TYPES = types.float32, types.int8, types.int16, types.int32
_REORDER = ("contract", "reassoc", "nsz")


@cache
def make_width(length: int) -> Width:
    """Return the `Width` of vectors with `length` lanes."""
    return ((),) * length


class Vector(types.Type):  # type: ignore[misc]
    """The Numba type of a vector.

    Its value is padded with undefined lanes to a power of two, because LLVM splits any other
    vector into scalars wherever it crosses a branch. Instructions on only those lanes are removed.
    """

    def __init__(self, width: int) -> None:
        self.width, self.lane_count = width, 1 << (width - 1).bit_length()
        super().__init__(f"Vector{width}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector_type: Vector) -> None:
        super().__init__(manager, vector_type, ir.VectorType(_FLOAT, vector_type.lane_count))


def _resize(builder: Any, vector: Any, length: int) -> Any:
    """Drop the last lanes of a vector, or append undefined ones."""
    if length == vector.type.count:
        return vector
    indexes = [min(index, vector.type.count) for index in range(length)]
    undefined = ir.Constant(vector.type, ir.Undefined)
    return builder.shuffle_vector(vector, undefined, ir.VectorType(_INT, length)(indexes))


def _get_address(context: Any, builder: Any, signature: Any, arguments: Any, width: int) -> Any:
    """Return a vector pointer to `array[index]`. Omitted indexes are 0."""
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    if isinstance(index_type, types.BaseTuple):
        given = list(zip(cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True))
    else:
        given = [(arguments[1], index_type)]
    index = [context.cast(builder, value, kind, types.intp) for value, kind in given]
    index += [context.get_constant(types.intp, 0)] * (array_type.ndim - len(index))
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, index)
    vector = ir.VectorType(context.get_data_type(array_type.dtype), width)
    return builder.bitcast(pointer, vector.as_pointer())


def _type_load(array: Any, length: int, *other_types: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = builder.load(_get_address(context, builder, signature, arguments, length), align=1)
        if array.dtype != types.float32:
            vector = builder.sitofp(vector, ir.VectorType(_FLOAT, length))
        return _resize(builder, vector, signature.return_type.lane_count)

    is_readable = array.dtype in _READABLE_TYPES and array.layout == "C"
    return (Vector(length)(array, *other_types), emit) if is_readable else None


def _type_fill(number: Any, length: int, *other_types: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _broadcast(context, builder, arguments[0], number, signature.return_type.lane_count)

    return Vector(length)(number, *other_types), emit


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, width: int) -> Any:
    """Copy a scalar to every lane. A vector is returned unchanged."""
    if isinstance(kind, Vector):
        return value
    blank = ir.Constant(ir.VectorType(_FLOAT, width), ir.Undefined)
    first = builder.insert_element(
        blank, context.cast(builder, value, kind, types.float32), _INT(0)
    )
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(_INT, width), None))


def _type_store(_: Any, array: Any, index: Any, vector_type: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _get_address(context, builder, signature, arguments, vector_type.width)
        vector = _resize(builder, arguments[2], vector_type.width)
        if array.dtype == types.int16:
            vector = builder.fptosi(vector, ir.VectorType(ir.IntType(16), vector_type.width))
        builder.store(vector, address, align=1)

    is_writable = array.dtype in (types.float32, types.int16) and array.layout == "C"
    return (types.none(array, index, vector_type), emit) if is_writable else None


def _type_prefetch(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _get_address(context, builder, signature, arguments, 1)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # The flags: for reading, into all cache levels, as data.
        builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), *map(_INT, (0, 3, 1))])

    return types.none(array, index), emit


def _define_binary(instruction: Callable[[Any, Any, Any], Any], *functions: Any) -> None:
    """Define functions of two vectors, or of a vector and a scalar."""

    def infer_type(left: Any, right: Any) -> Vector | None:
        return next((kind for kind in (left, right) if isinstance(kind, Vector)), None)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = (
            _broadcast(context, builder, value, kind, signature.return_type.lane_count)
            for value, kind in zip(arguments, signature.args, strict=True)
        )
        return instruction(builder, left, right)

    for function in functions:
        type_callable(function)(lambda _: infer_type)
        for kinds in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
            lower_builtin(function, *kinds)(emit)


def _define_unary(instruction: Callable[[Any, Any], Any], result: Any = None) -> Any:
    """Define a function of one vector: lane by lane, or a reduction to the type `result`."""

    def apply(_: Any, vector_type: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            length = vector_type.width if result else vector_type.lane_count
            return instruction(builder, _resize(builder, arguments[0], length))

        return (result or vector_type)(vector_type), emit

    return intrinsic(apply)


def _call_llvm(
    builder: Any, name: str, result: Any, *values: Any, flags: tuple[str, ...] = ()
) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    name = f"llvm.{name}.v{values[-1].type.count}f32"
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    return builder.call(function, values, fastmath=flags)


def maximum(left: Any, right: Any) -> Any:
    """Return the larger value in each lane, or in each element outside kernels."""
    return np.maximum(left, right)


def divide_by_sqrt(left: Any, right: Any) -> Any:
    """Return `left / sqrt(right)` in each lane, or in each element outside kernels."""
    return left / np.sqrt(right)


def _emit_divide_by_sqrt(builder: Any, a: Any, b: Any) -> Any:
    return builder.fdiv(a, _call_llvm(builder, "sqrt", b.type, b), flags=_REORDER)


def _emit_maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _emit_reduce_max(builder: Any, vector: Any) -> Any:
    return _call_llvm(builder, "vector.reduce.fmax", _FLOAT, vector, flags=("nnan", "nsz"))


def _make_constant(vector: Any, value: float, element: Any = _FLOAT) -> Any:
    return ir.Constant(ir.VectorType(element, vector.type.count), [value] * vector.type.count)


def _emit_polynomial(builder: Any, x: Any, coefficients: list[float]) -> Any:
    result = _make_constant(x, coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        product = builder.fmul(result, x, flags=("contract",))
        result = builder.fadd(product, _make_constant(x, coefficient), flags=("contract",))
    return result


def _emit_exp(builder: Any, x: Any) -> Any:
    """e^x = 2^n · e^r with |r| ≤ ln(2)/2. It is 0 below -60, so no product turns subnormal."""
    vanishes = builder.fcmp_ordered("<", x, _make_constant(x, -60.0))
    n = _call_llvm(builder, "rint", x.type, builder.fmul(x, _make_constant(x, 1.4426950408889634)))
    r = builder.fsub(x, builder.fmul(n, _make_constant(x, 0.6931471805599453)))
    series = _emit_polynomial(builder, r, [1, 1, 1 / 2, 1 / 6, 1 / 24, 1 / 120, 1 / 720])
    bias = _make_constant(x, 127, _INT)
    exponent = builder.shl(
        builder.add(builder.fptosi(n, bias.type), bias), _make_constant(x, 23, _INT)
    )
    result = builder.fmul(series, builder.bitcast(exponent, x.type))
    return builder.select(vanishes, _make_constant(x, 0.0), result)


def _emit_log(builder: Any, x: Any) -> Any:
    """For positive x = 2^n · m with m near 1: n ln 2 + 2 artanh((m - 1) / (m + 1))."""
    bits = builder.bitcast(x, ir.VectorType(_INT, x.type.count))
    n = builder.ashr(
        builder.sub(bits, _make_constant(x, 0x3F3504F3, _INT)), _make_constant(x, 23, _INT)
    )
    m = builder.bitcast(builder.sub(bits, builder.shl(n, _make_constant(x, 23, _INT))), x.type)
    z = builder.fdiv(
        builder.fsub(m, _make_constant(x, 1.0)), builder.fadd(m, _make_constant(x, 1.0))
    )
    series = builder.fmul(
        z, _emit_polynomial(builder, builder.fmul(z, z), [2, 2 / 3, 2 / 5, 2 / 7])
    )
    whole = builder.fmul(builder.sitofp(n, x.type), _make_constant(x, 0.6931471805599453))
    return builder.fadd(whole, series)


def _type_find_first_at_least(_: Any, vector_type: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        threshold = _broadcast(context, builder, arguments[1], number, vector_type.width)
        reached = builder.fcmp_ordered(
            ">=", _resize(builder, arguments[0], vector_type.width), threshold
        )
        bits = ir.IntType(max(vector_type.width, 64))
        hits = builder.zext(builder.bitcast(reached, ir.IntType(vector_type.width)), bits)
        last = hits.type(
            1 << (vector_type.width - 1)
        )  # Keeps the result in range whatever the input.
        return builder.trunc(
            builder.cttz(builder.or_(hits, last), cgutils.true_bit), ir.IntType(64)
        )

    return types.int64(vector_type, number), emit


def _emit_reduce_sum(builder: Any, vector: Any) -> Any:
    return _call_llvm(builder, "vector.reduce.fadd", _FLOAT, _FLOAT(0), vector, flags=_REORDER)


load_row = intrinsic(lambda _, array, index, width: _type_load(array, len(width), index, width))
"""`load_row(array, index, width)` reads `len(width)` values from `array[index]` on."""
load_block = intrinsic(lambda _, array, index: _type_load(array, BLOCK_SIZE, index))
fill_row = intrinsic(lambda _, number, width: _type_fill(number, len(width), width))
fill_block = intrinsic(lambda _, number: _type_fill(number, BLOCK_SIZE))
store = intrinsic(_type_store)
"""`store(array, index, vector)` writes a vector from `array[index]` on."""
prefetch = intrinsic(_type_prefetch)
"""`prefetch(array, index)` starts to load `array[index]`, which may be out of bounds."""
exp, log = _define_unary(_emit_exp), _define_unary(_emit_log)
reduce_max = _define_unary(_emit_reduce_max, types.float32)
reduce_sum = _define_unary(_emit_reduce_sum, types.float32)
find_first_at_least = intrinsic(_type_find_first_at_least)
"""`find_first_at_least(vector, number)` is the first lane whose value is at least `number`."""
_define_binary(_emit_divide_by_sqrt, divide_by_sqrt)
_define_binary(_emit_maximum, maximum)
_define_binary(partial(ir.IRBuilder.fadd, flags=_REORDER), operator.add, operator.iadd)
_define_binary(partial(ir.IRBuilder.fsub, flags=_REORDER), operator.sub, operator.isub)
_define_binary(partial(ir.IRBuilder.fmul, flags=_REORDER), operator.mul, operator.imul)
_define_binary(partial(ir.IRBuilder.fdiv, flags=_REORDER), operator.truediv, operator.itruediv)
