"""A vector of float32 lanes for use inside kernels.

LLVM vectorises plain loops, but keeps their running sums in memory. With these values a kernel keeps a whole tile in
registers. They are portable: LLVM lowers them to whatever the CPU has. Lanes never mix, so results do not depend on
how many there are.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, codegen, config, types
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

from subsetlab.arrays import Singles

_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8

_LLVM_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INT32 = ir.IntType(32)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"float32x{LANES}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _LLVM_VECTOR)


_vector = _VectorType()


def _is_flat_singles(array: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype == types.float32 and array.layout == "C"


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.gep(array.data, [args[1]])


def _splat(builder: Any, scalar: Any) -> Any:
    first = builder.insert_element(ir.Constant(_LLVM_VECTOR, ir.Undefined), scalar, _INT32(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(_INT32, LANES), None))


@intrinsic
def load(typing: Any, array: Any, offset: Any) -> Any:
    """The lanes that start at a flat offset into a C-ordered float32 array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        return builder.load(builder.bitcast(address, _LLVM_VECTOR.as_pointer()), align=4)

    return (_vector(array, types.intp), emit) if _is_flat_singles(array) else None


@intrinsic
def load_one(typing: Any, array: Any, offset: Any) -> Any:
    """The one value at a flat offset, in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _splat(builder, builder.load(_address(context, builder, signature, args)))

    return (_vector(array, types.intp), emit) if _is_flat_singles(array) else None


@intrinsic
def store(typing: Any, array: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        builder.store(args[2], builder.bitcast(address, _LLVM_VECTOR.as_pointer()), align=4)
        return context.get_dummy_value()

    return (types.void(array, types.intp, _vector), emit) if _is_flat_singles(array) else None


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    """One number in every lane."""
    return _vector(types.float32), lambda context, builder, signature, args: _splat(builder, args[0])


@intrinsic
def add_square(typing: Any, total: Any, value: Any) -> Any:
    """total + value², fused where the CPU can."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shape = ir.FunctionType(_LLVM_VECTOR, [_LLVM_VECTOR] * 3)
        fused = cgutils.get_or_insert_function(builder.module, shape, f"llvm.fmuladd.v{LANES}f32")
        return builder.call(fused, [args[1], args[1], args[0]])

    return _vector(_vector, _vector), emit


@intrinsic
def bits_less(typing: Any, left: Any, right: Any) -> Any:
    """A number with one bit for each lane, set where left < right."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<", *args), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(_vector, _vector), emit


@intrinsic
def transpose(typing: Any, array: Any) -> Any:
    """Turn the square of LANES vectors at the start of an array, in place."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.bitcast(context.make_array(array)(context, builder, args[0]).data, _LLVM_VECTOR.as_pointer())
        indices, half = [builder.gep(first, [_INT32(row)]) for row in range(LANES)], LANES // 2
        rows = [builder.load(index, align=4) for index in indices]
        weaves = [[start + lane // 2 + lane % 2 * LANES for lane in range(LANES)] for start in (0, half)]
        for _ in range(half.bit_length()):  # each round of interleaving moves one bit from row number to lane number
            rows = [
                builder.shuffle_vector(rows[row], rows[row + half], ir.Constant(ir.VectorType(_INT32, LANES), weave))
                for row in range(half)
                for weave in weaves
            ]
        for row, index in zip(rows, indices, strict=True):
            builder.store(row, index, align=4)
        return context.get_dummy_value()

    return (types.void(array), emit) if _is_flat_singles(array) else None


def _chooser(comparison: str) -> Any:
    def choose(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.select(builder.fcmp_ordered(comparison, args[0], args[1]), args[2], args[3])

        return _vector(_vector, _vector, _vector, _vector), emit

    return intrinsic(choose)


#: where_less(a, b, x, y) is x in the lanes where a < b, and y in the others. Any comparison with NaN gives y.
where_less = _chooser("<")
where_equal = _chooser("==")
where_unequal = _chooser("!=")


def _define(python_operator: Callable[[Any, Any], Any], instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        return _vector(_vector, _vector), lambda context, builder, _, args: getattr(builder, instruction)(*args)

    @overload(python_operator, strict=False)
    def _(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if left == right == _vector else None


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


def aligned_zeros(shape: tuple[int, ...]) -> Singles:
    """Zeros that start on a vector boundary, so that no load straddles two cache lines."""
    spare = np.zeros(math.prod(shape) + LANES, np.float32)
    start = -spare.ctypes.data // 4 % LANES
    return spare[start : start + math.prod(shape)].reshape(shape)


def padded(values: NDArray[Any], multiple: int, filler: float = 0.0) -> Singles:
    """The last axis, filled up to a multiple. `np.pad` takes longer than a small search's scoring."""
    length = values.shape[-1]
    longer = np.empty((*values.shape[:-1], length + -length % multiple), np.float32)
    longer[..., :length], longer[..., length:] = values, filler
    return longer
