"""A SIMD vector of eight floats that compiled code treats as a number: one pass serves eight parameter sets.

numba does not vectorise loops this short. LLVM maps the type to the processor's vector registers, which
makes a pass over the corpus several times cheaper. Vectors are stored in C-ordered arrays [row, lane].
"""

import math
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import models, overload, register_model

from vharmony.inference.kernels.compiled import jit, jit_inner
from vharmony.models.tiers import Floats

intrinsic: Any = extending.intrinsic  # numba's annotations expect callers to pass the typing context

LANE_COUNT = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANE_COUNT)


class _LanesType(types.Type):
    pass


_LANES = _LanesType("lanes")
register_model(_LanesType)(lambda manager, numba_type: models.PrimitiveModel(manager, numba_type, _VECTOR))


def allocate_lanes(*shape: int) -> Floats:
    """Return zeros [*shape, lane], with each row aligned to a cache line."""
    buffer = np.zeros((math.prod(shape) + 1) * LANE_COUNT)
    offset = -buffer.ctypes.data // buffer.itemsize % LANE_COUNT
    return buffer[offset : offset - LANE_COUNT].reshape(*shape, LANE_COUNT)


def to_lanes(points: Floats) -> Floats:
    """Return [block, entry, lane] from `points` [point, entry], which are repeated to fill the last block."""
    lanes = allocate_lanes(math.ceil(len(points) / LANE_COUNT), points.shape[1])
    lanes.swapaxes(1, 2)[:] = points[np.arange(len(lanes) * LANE_COUNT).reshape(-1, LANE_COUNT) % len(points)]
    return lanes


def from_lanes(lanes: Floats) -> Floats:
    """Return [point, entry] from `lanes` [block, entry, lane]."""
    return lanes.swapaxes(-1, -2).reshape(-1, lanes.shape[-2])


def _emit_row_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Emit the address of the row `arguments[1]` of the array `arguments[0]`."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


def _emit_broadcast(builder: Any, value: Any) -> Any:
    """Emit a vector with the float `value` in every lane. A vector is returned unchanged."""
    if value.type == _VECTOR:
        return value
    vector = ir.Constant(_VECTOR, ir.Undefined)
    for lane in range(LANE_COUNT):
        vector = builder.insert_element(vector, value, ir.IntType(32)(lane))
    return vector


@intrinsic
def broadcast(_: Any, value: Any) -> Any:
    """Return a vector with `value` in every lane."""
    return _LANES(types.float64), lambda _, builder, __, arguments: _emit_broadcast(builder, arguments[0])


@intrinsic
def load_row(_: Any, array: Any, row: Any) -> Any:
    """Return `array[row]` as a vector."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_emit_row_address(context, builder, signature, arguments), align=8)

    return _LANES(array, types.intp), emit_code


@intrinsic
def store_row(_: Any, array: Any, row: Any, value: Any) -> Any:
    """Set `array[row]` to the vector `value`."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _emit_row_address(context, builder, signature, arguments), align=8)

    return types.void(array, types.intp, _LANES), emit_code


@intrinsic
def add_to_row(_: Any, array: Any, row: Any, value: Any) -> Any:
    """Add the vector `value` to `array[row]`."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _emit_row_address(context, builder, signature, arguments)
        builder.store(builder.fadd(builder.load(address, align=8), arguments[2]), address, align=8)

    return types.void(array, types.intp, _LANES), emit_code


@jit_inner
def fill_rows(array: Floats, value: float) -> None:
    """Set every lane of every row of `array` to `value`."""
    for row in range(len(array)):
        store_row(array, row, broadcast(value))


@jit_inner
def copy_rows(source: Floats, out: Floats) -> None:
    """Copy `source` to `out`. numba's slice assignment is slower, and takes seconds to compile."""
    for row in range(len(source)):
        store_row(out, row, load_row(source, row))


@intrinsic
def split_exponent(_: Any, value: Any) -> Any:
    """Return m in [√½, √2) and an integer e such that the positive `value` is m × 2ᵉ."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        integers = ir.VectorType(ir.IntType(64), LANE_COUNT)
        bits = builder.bitcast(arguments[0], integers)
        min_mantissa = builder.bitcast(_VECTOR(math.sqrt(0.5)), integers)
        exponent = builder.ashr(builder.sub(bits, min_mantissa), integers(52))
        mantissa = builder.bitcast(builder.sub(bits, builder.shl(exponent, integers(52))), _VECTOR)
        return context.make_tuple(
            builder, signature.return_type, [mantissa, builder.sitofp(exponent, _VECTOR)]
        )

    return types.UniTuple(_LANES, 2)(_LANES), emit_code


@jit
def log(value: Any) -> Any:
    """Return the logarithm of positive lanes, and NaN for zero. LLVM's intrinsic is not vectorised."""
    mantissa, exponent = split_exponent(value)
    s = (mantissa - 1.0) / (mantissa + 1.0)  # log m = 2 (s + s³/3 + s⁵/5 + …), and |s| < 0.18
    series = broadcast(0.0)
    for power in range(19, 0, -2):
        series = series * (s * s) + 2 / power
    return (series * s + exponent * math.log(2)) * (value / value)


@intrinsic
def is_any_below(_: Any, value: Any, limit: Any) -> Any:
    """Return whether any lane of `value` is less than the float `limit`."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        mask = builder.fcmp_ordered("<", arguments[0], _emit_broadcast(builder, arguments[1]))
        bits = ir.IntType(LANE_COUNT)
        return builder.icmp_unsigned("!=", builder.bitcast(mask, bits), bits(0))

    return types.boolean(_LANES, types.float64), emit_code


@intrinsic
def select_below(_: Any, value: Any, limit: Any, if_true: Any, if_false: Any) -> Any:
    """Return `if_true if value < limit else if_false` in each lane. Each argument is a vector or a float."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = [_emit_broadcast(builder, argument) for argument in arguments]
        return builder.select(builder.fcmp_ordered("<", *vectors[:2]), *vectors[2:])

    return _LANES(value, limit, if_true, if_false), emit_code


def _wrap_llvm_intrinsic(name: str) -> Any:
    """Return the unary function `llvm.<name>` on vectors."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function_type = ir.FunctionType(_VECTOR, [_VECTOR])
        function = get_or_insert_function(builder.module, function_type, f"llvm.{name}.v{LANE_COUNT}f64")
        return builder.call(function, arguments)

    return intrinsic(lambda _, value: (_LANES(_LANES), emit_code))


absolute, exp, sqrt = map(_wrap_llvm_intrinsic, ("fabs", "exp", "sqrt"))


def _overload_operators(instruction: Any, *operators: Any) -> None:
    """Implement `operators` by `instruction`, between two vectors and between a vector and a number."""

    @intrinsic
    def apply_instruction(_: Any, left: Any, right: Any) -> Any:
        def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return instruction(builder, *(_emit_broadcast(builder, argument) for argument in arguments))

        return _LANES(*(side if side == _LANES else types.float64 for side in (left, right))), emit_code

    def resolve_overload(left, right):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        # numba requires this signature to equal the lambda's, annotations included.
        return (lambda left, right: apply_instruction(left, right)) if _LANES in (left, right) else None

    for function in operators:
        overload(function)(resolve_overload)


_overload_operators(ir.IRBuilder.fadd, operator.add, operator.iadd)
_overload_operators(ir.IRBuilder.fsub, operator.sub, operator.isub)
_overload_operators(ir.IRBuilder.fmul, operator.mul, operator.imul)
_overload_operators(ir.IRBuilder.fdiv, operator.truediv)
