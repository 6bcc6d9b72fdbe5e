"""Byte-wide lanes, and tuples of them that stay in registers, for counting mismatches."""

from __future__ import annotations

import operator
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from psdverify.kernels.loops.lanes import (
    Lanes,
    as_mask,
    call,
    define_operator,
    has_feature,
    intrinsic,
    on_lanes,
    vector_address,
)
from psdverify.kernels.strings.aligned import LANES

#: The lanes of a tuple. With their accumulators they just fit the 16 registers of AVX2.
WIDTH = 10

_BYTES = Lanes(types.int8)
_TUPLE = types.UniTuple(_BYTES, WIDTH)
_VECTOR = ir.VectorType(ir.IntType(8), LANES)

define_operator(operator.add, _BYTES, "add")
define_operator(operator.sub, _BYTES, "sub")
define_operator(operator.mul, _BYTES, "mul")
define_operator(operator.lshift, _BYTES, "shl")
define_operator(operator.rshift, _BYTES, "lshr")


def _load_tuple(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    first = vector_address(context, builder, signature, values)
    return [builder.load(builder.gep(first, [ir.IntType(32)(n)]), align=1) for n in range(WIDTH)]


def _ones_where(builder: Any, condition: Any) -> Any:
    return builder.zext(condition, _VECTOR)


@intrinsic
def load_tuple(typing: Any, array: Any, index: Any) -> Any:
    """The ``WIDTH`` lanes from ``index`` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.pack_array(builder, _load_tuple(context, builder, signature, values))

    return _TUPLE(array, types.intp), generate


@intrinsic
def advance(typing: Any, array: Any, index: Any, first: Any, others: Any) -> Any:
    """``(first, *others[:-1])`` plus the ``WIDTH`` lanes from ``index`` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        moved = [values[2], *cgutils.unpack_tuple(builder, values[3])[:-1]]
        changes = _load_tuple(context, builder, signature, values)
        return cgutils.pack_array(builder, list(map(builder.add, moved, changes)))

    return _TUPLE(array, types.intp, _BYTES, _TUPLE), generate


@intrinsic
def equal(typing: Any, a: Any, b: Any) -> Any:
    """1 in the lanes that hold the same letter, and 0 in the others."""

    def emit(builder: Any, left: Any, right: Any) -> Any:
        return _ones_where(builder, builder.icmp_unsigned("==", left, right))

    return _BYTES(a, a), on_lanes(a, emit)


@intrinsic
def above(typing: Any, numbers: Any, limit: Any) -> Any:
    """1 in the lanes whose number is above ``limit``, and 0 in the others."""

    def emit(builder: Any, left: Any, right: Any) -> Any:
        return _ones_where(builder, builder.icmp_signed(">", left, right))

    return _BYTES(_BYTES, limit), on_lanes(_BYTES, emit)


@intrinsic
def count_equal(typing: Any, numbers: Any, wanted: Any) -> Any:
    """For each lane, how many of the tuple's numbers are ``wanted``."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        found = [
            _ones_where(builder, builder.icmp_signed("==", each, values[1]))
            for each in cgutils.unpack_tuple(builder, values[0])
        ]
        return reduce(builder.add, found)

    return _BYTES(_TUPLE, _BYTES), generate


@intrinsic
def greatest(typing: Any, numbers: Any) -> Any:
    """For each lane, the greatest of the tuple's numbers, or −1 if that is greater."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        each = cgutils.unpack_tuple(builder, values[0])
        return reduce(lambda a, b: call(builder, "smax", _VECTOR, a, b), each, _VECTOR(-1))

    return _BYTES(_TUPLE), generate


@intrinsic
def tally(typing: Any, numbers: Any) -> Any:
    """For each lane, a byte that counts its 0s, 1s and 2s, or is full.

    The low four bits count the 0s. The high four count the 1s, and each 2 as ``WIDTH + 1`` of
    them. The byte is full if that does not fit, or if the lane has a number from 3 to 15.
    """
    worths = [1, 16, 16 * (WIDTH + 1) - 256]  # As signed bytes.

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def score(each: Any) -> Any:
            if has_feature(context, "avx2"):  # One table lookup, which gives 0 below 0.
                kind = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR])
                name = "llvm.x86.avx2.pshuf.b"
                look_up = cgutils.get_or_insert_function(builder.module, kind, name)
                return builder.call(look_up, [_VECTOR([*worths, *[-1] * 13] * 2), each])
            result = builder.sext(builder.icmp_signed(">", each, _VECTOR(2)), _VECTOR)
            for number, worth in enumerate(worths):
                found = builder.icmp_signed("==", each, _VECTOR(number))
                result = builder.select(found, _VECTOR(worth), result)
            return result

        scores = map(score, cgutils.unpack_tuple(builder, values[0]))
        return reduce(lambda a, b: call(builder, "uadd.sat", _VECTOR, a, b), scores)

    return _BYTES(_TUPLE), generate


@intrinsic
def where_negative(typing: Any, numbers: Any) -> Any:
    """A bit for each lane, set if its number is negative."""

    def emit(builder: Any, each: Any) -> Any:
        return as_mask(builder, builder.icmp_signed("<", each, _VECTOR(0)))

    return types.int64(_BYTES), on_lanes(_BYTES, emit)


@intrinsic
def where_full(typing: Any, numbers: Any) -> Any:
    """A bit for each lane, set if all the bits of its byte are."""

    def emit(builder: Any, each: Any) -> Any:
        return as_mask(builder, builder.icmp_signed("==", each, _VECTOR(-1)))

    return types.int64(_BYTES), on_lanes(_BYTES, emit)


@intrinsic
def unlikely(typing: Any, condition: Any) -> Any:
    """The condition, with a hint that gives the registers to the code in which it is false."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(cgutils.bool_t, [cgutils.bool_t] * 2)
        expect = cgutils.get_or_insert_function(builder.module, kind, "llvm.expect.i1")
        return builder.call(expect, [values[0], cgutils.false_bit])

    return types.boolean(types.boolean), generate


@intrinsic
def every_lane(typing: Any, number: Any) -> Any:
    """One small number in every lane."""
    return _BYTES(number), on_lanes(_BYTES, lambda builder, lanes: lanes)


@intrinsic
def add_to(typing: Any, array: Any, index: Any, counts: Any) -> Any:
    """Add the lanes, read as unsigned, to the wider integers from ``index`` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = vector_address(context, builder, signature, values)
        before = builder.load(address, align=1)
        builder.store(builder.add(before, builder.zext(values[2], before.type)), address, align=1)
        return context.get_dummy_value()

    return types.none(array, types.intp, _BYTES), generate
