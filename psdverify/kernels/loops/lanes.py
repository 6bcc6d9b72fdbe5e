"""A Numba type that holds one number for each of ``LANES`` strings.

LLVM maps it to whatever vector registers the processor has. The loops that use it stop when every
lane is done, which Numba's own vectoriser cannot express. Arithmetic broadcasts plain numbers.
Arrays are contiguous and indexed as if flat, with no check of bounds.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from psdverify.kernels.strings.aligned import LANES

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        number = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number, LANES))


_BITS, _REALS = Lanes(types.uint64), Lanes(types.float64)


def has_feature(context: Any, name: str) -> bool:
    """Whether the code is compiled for a processor with this instruction set."""
    return f"+{name}" in context.codegen().magic_tuple()[2].split(",")


def _spread(context: Any, builder: Any, value: Any, given: Any, wanted: Lanes) -> Any:
    """``value`` in every lane, unless it has lanes already."""
    if isinstance(given, Lanes):
        return value
    empty = ir.Constant(context.get_value_type(wanted), None)
    number = context.cast(builder, value, given, wanted.dtype)
    first = builder.insert_element(empty, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), LANES)(None))


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Call an LLVM intrinsic that is overloaded on its first argument."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    suffix = f"v{LANES}{arguments[0].type.element.intrinsic_name}"
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}")
    return builder.call(function, arguments)


def on_lanes(operands: Lanes, emit: Callable[..., Any]) -> Callable[..., Any]:
    """A code generator that broadcasts its arguments to ``operands`` and passes them on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *pair, operands) for pair in pairs))

    return generate


def define_operator(function: Any, operands: Lanes, method: str) -> None:
    """Let a Python operator work on these lanes, through a method of LLVM's builder."""

    def typer(left: Any, right: Any) -> Lanes | None:
        fits = left == operands and (right == operands or isinstance(right, types.Number))
        return operands if fits else None

    type_callable(function)(lambda context: typer)
    for right in (operands, types.Number):
        emit = on_lanes(operands, lambda builder, a, b: getattr(builder, method)(a, b))
        lower_builtin(function, operands, right)(emit)


define_operator(operator.add, _REALS, "fadd")
define_operator(operator.mul, _REALS, "fmul")
define_operator(operator.and_, _BITS, "and_")
define_operator(operator.xor, _BITS, "xor")


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(array.data, [values[1]])


def vector_address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """A pointer to lanes, from the first two arguments of a call: an array and an index."""
    vector = context.get_value_type(Lanes(signature.args[0].dtype))
    return builder.bitcast(_address(context, builder, signature, values), vector.as_pointer())


@intrinsic
def load(typing: Any, array: Any, index: Any, whole: Any) -> Any:
    """The ``LANES`` numbers from ``index`` on if ``whole``, and else that one in every lane."""
    lanes = Lanes(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = cgutils.alloca_once(builder, context.get_value_type(lanes))
        with builder.if_else(values[2]) as (then, otherwise):
            with then:
                address = vector_address(context, builder, signature, values)
                builder.store(builder.load(address, align=1), result)
            with otherwise:
                number = builder.load(_address(context, builder, signature, values))
                builder.store(_spread(context, builder, number, array.dtype, lanes), result)
        return builder.load(result)

    return lanes(array, types.intp, types.boolean), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write the lanes from ``index`` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], vector_address(context, builder, signature, values), align=1)
        return context.get_dummy_value()

    return types.none(array, types.intp, Lanes(array.dtype)), generate


@intrinsic
def look_up(typing: Any, array: Any, start: Any, codes: Any) -> Any:
    """``array[start + code]`` for each lane's code."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = _address(context, builder, signature, values)
        result = context.get_value_type(_REALS)(None)
        for lane in map(ir.IntType(32), range(LANES)):
            code = builder.zext(builder.extract_element(values[2], lane), ir.IntType(64))
            result = builder.insert_element(result, builder.load(builder.gep(first, [code])), lane)
        return result

    return _REALS(array, types.intp, codes), generate


@intrinsic
def zeros(typing: Any) -> Any:
    """0.0 in every lane."""
    return _REALS(), lambda context, *_: context.get_value_type(_REALS)(None)


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, in one instruction where there is one."""
    emit = on_lanes(_REALS, lambda builder, *v: call(builder, "fmuladd", v[0].type, *v))
    return _REALS(a, b, c), emit


@intrinsic
def similarity(typing: Any, a: Any, b: Any) -> Any:
    """δ(a, b) of two letters, of which 0 matches nothing, or the product of two scores."""

    def emit(builder: Any, left: Any, right: Any) -> Any:
        if a == _REALS:
            return builder.fmul(left, right)
        reals = ir.VectorType(ir.DoubleType(), LANES)
        is_letter = builder.icmp_unsigned("!=", right, right.type(None))
        same = builder.and_(builder.icmp_unsigned("==", left, right), is_letter)
        return builder.select(same, reals(1.0), reals(None))

    return _REALS(a, a), on_lanes(a, emit)


@intrinsic
def add_where(typing: Any, total: Any, term: Any, bits: Any) -> Any:
    """``total + term`` in the lanes where ``bits`` is not 0, and ``total`` in the others."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        added = builder.fadd(values[0], _spread(context, builder, values[1], term, _REALS))
        chosen = builder.icmp_unsigned("!=", values[2], values[2].type(None))
        return builder.select(chosen, added, values[0])

    return _REALS(_REALS, term, _BITS), generate


@intrinsic
def exceeds(typing: Any, numbers: Any, limit: Any) -> Any:
    """Set bits in the lanes whose 64-bit integer exceeds ``limit``."""

    def emit(builder: Any, left: Any, right: Any) -> Any:
        return builder.sext(builder.icmp_signed(">", left, right), left.type)

    return _BITS(numbers, limit), on_lanes(numbers, emit)


@intrinsic
def without(typing: Any, bits: Any, others: Any) -> Any:
    """``bits & ~others``."""
    emit = on_lanes(_BITS, lambda builder, a, b: builder.and_(a, builder.not_(b)))
    return _BITS(_BITS, _BITS), emit


@intrinsic
def shift_down(typing: Any, high: Any, low: Any, count: Any) -> Any:
    """The low word of the 128 bits ``high, low`` shifted down by ``count`` modulo 64."""
    emit = on_lanes(_BITS, lambda builder, *v: call(builder, "fshr", v[0].type, *v))
    return _BITS(_BITS, _BITS, count), emit


@intrinsic
def count_bits(typing: Any, bits: Any) -> Any:
    """The number of set bits in each lane, as floats."""

    def emit(builder: Any, words: Any) -> Any:
        counts = call(builder, "ctpop", words.type, words)
        # AVX2 cannot convert 64-bit integers, but a count is the end of the float 2⁵² + count.
        reals = ir.VectorType(ir.DoubleType(), LANES)
        large = builder.or_(counts, builder.bitcast(reals(2.0**52), words.type))
        return builder.fsub(builder.bitcast(large, reals), reals(2.0**52))

    return _REALS(_BITS), on_lanes(_BITS, emit)


@intrinsic
def union(typing: Any, bits: Any) -> Any:
    """The bits that are set in any lane."""
    emit = on_lanes(_BITS, lambda builder, v: call(builder, "vector.reduce.or", v.type.element, v))
    return types.int64(_BITS), emit


def as_mask(builder: Any, conditions: Any) -> Any:
    """A plain integer with a bit for each lane's condition."""
    return builder.zext(builder.bitcast(conditions, ir.IntType(LANES)), ir.IntType(64))


@intrinsic
def where_not_zero(typing: Any, bits: Any) -> Any:
    """A bit for each lane, set if any of its bits is."""

    def emit(builder: Any, words: Any) -> Any:
        return as_mask(builder, builder.icmp_unsigned("!=", words, words.type(None)))

    return types.int64(_BITS), on_lanes(_BITS, emit)


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    """The index of the lowest set bit of a plain integer other than 0."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.true_bit)

    return types.int64(word), generate
