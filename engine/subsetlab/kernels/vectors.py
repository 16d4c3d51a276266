"""CPU instructions for use inside kernels: a SIMD vector of float32 lanes, and bit counts.

LLVM vectorises plain loops, but keeps their running sums in memory. With these vectors a kernel keeps a whole tile in
registers. They are portable: LLVM lowers them to whatever the CPU has. Lanes never mix, so results do not depend on
how many there are.
"""

import math
import operator
from collections.abc import Callable
from functools import wraps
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
#: As the first parameter of an instruction: a C-ordered float32 array of any shape, passed as its data pointer.
_FLAT = types.Array(types.float32, 1, "C")


def _instruction(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a numba intrinsic of a function that takes an LLVM builder and the arguments, and emits the code."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            if parameters[0] is _FLAT:
                args = context.make_array(signature.args[0])(context, builder, args[0]).data, *args[1:]
            return emit(builder, *args) or context.get_dummy_value()

        @wraps(emit)  # numba reads the number of arguments from the signature
        def resolve(typing: Any, first: Any, *others: Any) -> Any:
            flat = isinstance(first, types.Array) and (first.dtype, first.layout) == (types.float32, "C")
            return result(first if flat else parameters[0], *parameters[1:]), generate

        return intrinsic(resolve)

    return define


@_instruction(types.int64, types.int64)
def popcount(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


@_instruction(types.int64, types.int64)
def trailing_zeros(builder: Any, word: Any) -> Any:
    """The index of the lowest set bit. Undefined for zero."""
    return builder.cttz(word, cgutils.true_bit)


def _splat(builder: Any, scalar: Any) -> Any:
    first = builder.insert_element(ir.Constant(_LLVM_VECTOR, ir.Undefined), scalar, _INT32(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(_INT32, LANES), None))


def _address(builder: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), _LLVM_VECTOR.as_pointer())


#: One number in every lane.
splat = _instruction(_vector, types.float32)(_splat)


@_instruction(_vector, _FLAT, types.intp)
def load(builder: Any, data: Any, offset: Any) -> Any:
    """The lanes that start at a flat offset into an array."""
    return builder.load(_address(builder, data, offset), align=4)


@_instruction(_vector, _FLAT, types.intp)
def load_one(builder: Any, data: Any, offset: Any) -> Any:
    """The one value at a flat offset, in every lane."""
    return _splat(builder, builder.load(builder.gep(data, [offset])))


@_instruction(types.void, _FLAT, types.intp, _vector)
def store(builder: Any, data: Any, offset: Any, value: Any) -> None:
    builder.store(value, _address(builder, data, offset), align=4)


@_instruction(_vector, _vector, _vector)
def add_square(builder: Any, total: Any, value: Any) -> Any:
    """total + value², as a fused multiply-add where the CPU has one."""
    shape = ir.FunctionType(_LLVM_VECTOR, [_LLVM_VECTOR] * 3)
    fused = cgutils.get_or_insert_function(builder.module, shape, f"llvm.fmuladd.v{LANES}f32")
    return builder.call(fused, [value, value, total])


@_instruction(types.int64, _vector, _vector)
def bits_less(builder: Any, left: Any, right: Any) -> Any:
    """A number with one bit for each lane, set where left < right."""
    bits = builder.bitcast(builder.fcmp_ordered("<", left, right), ir.IntType(LANES))
    return builder.zext(bits, ir.IntType(64))


@_instruction(types.void, _FLAT)
def transpose(builder: Any, data: Any) -> None:
    """Transpose the square of LANES vectors at the start of an array, in place."""
    addresses, half = [_address(builder, data, _INT32(row * LANES)) for row in range(LANES)], LANES // 2
    rows = [builder.load(address, align=4) for address in addresses]
    shuffles = [[start + lane // 2 + lane % 2 * LANES for lane in range(LANES)] for start in (0, half)]
    for _ in range(half.bit_length()):  # each round of interleaving moves one bit from row number to lane number
        rows = [
            builder.shuffle_vector(rows[row], rows[row + half], ir.Constant(ir.VectorType(_INT32, LANES), shuffle))
            for row in range(half)
            for shuffle in shuffles
        ]
    for row, address in zip(rows, addresses, strict=True):
        builder.store(row, address, align=4)


def _selector(comparison: str) -> Any:
    @_instruction(_vector, _vector, _vector, _vector, _vector)
    def select(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(comparison, left, right), then, otherwise)

    return select


#: where_less(a, b, x, y) is x in the lanes where a < b, and y in the others. Any comparison with NaN gives y.
where_less = _selector("<")
where_equal = _selector("==")
where_unequal = _selector("!=")


def _define(python_operator: Callable[[Any, Any], Any], opcode: str) -> None:
    apply = _instruction(_vector, _vector, _vector)(lambda builder, left, right: getattr(builder, opcode)(left, right))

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


def as_tiles(values: Singles) -> Singles:
    """[column, row] values as [tile, column, lane], padded with zeros to whole tiles."""
    return np.ascontiguousarray(padded(values, LANES).reshape(len(values), -1, LANES).transpose(1, 0, 2))
