"""LLVM intrinsics that Numba does not expose: atomics, prefetch and sleep."""

import sys
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _get_element_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


@intrinsic
def atomic_increment(_typing_context: Any, array: Any, index: Any) -> Any:
    """Add 1 to the int64 `array[index]` with acquire-release ordering; return the old value."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _get_element_pointer(context, builder, signature, arguments)
        return builder.atomic_rmw("add", pointer, ir.IntType(64)(1), "acq_rel")

    return types.int64(array, types.intp), generate_code


@intrinsic
def atomic_load(_typing_context: Any, array: Any, index: Any) -> Any:
    """Return the int64 `array[index]` with acquire ordering."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _get_element_pointer(context, builder, signature, arguments)
        return builder.load_atomic(pointer, "acquire", 8, typ=ir.IntType(64))

    return types.int64(array, types.intp), generate_code


@intrinsic
def sleep_briefly(_typing_context: Any) -> Any:
    """Suspend the thread for about the shortest time that the operating system offers."""

    def generate_code(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        name, duration = ("Sleep", 1) if sys.platform == "win32" else ("usleep", 20)
        prototype = ir.FunctionType(ir.VoidType(), [cgutils.int32_t])
        function = cgutils.get_or_insert_function(builder.module, prototype, name)
        builder.call(function, [cgutils.int32_t(duration)])

    return types.void(), generate_code


@intrinsic
def prefetch(_typing_context: Any, array: Any, index: Any) -> Any:
    """Prefetch the cache line of `array[index]` for writing. `index` may be out of bounds."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _get_element_pointer(context, builder, signature, arguments)
        prototype = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, prototype, "llvm.prefetch.p0")
        flags = map(cgutils.int32_t, (1, 3, 1))  # write access, highest locality, data cache
        builder.call(function, [builder.bitcast(pointer, cgutils.voidptr_t), *flags])

    return types.void(array, types.intp), generate_code
