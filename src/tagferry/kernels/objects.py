"""Functions of CPython's stable ABI, for kernels that read or create Python objects.

Converting lists of strings to arrays and back costs more than tagging them, so such kernels work
on the objects directly. They must hold the GIL (`object_kernel`). An object is passed as its
`id`, and the caller keeps a reference to it until the kernel returns. Each function checks types
and bounds: on failure it returns 0 for an object or -1 for a number, and sets Python's error
indicator, which the kernel must clear.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from tagferry.kernels.compile import inlined

type Address = int
"""The `id` of an object."""

_OBJECT = _SIZE = types.intp
_TP_NEW = 65
"""The slot number `Py_tp_new`."""


def _declare(name: str, result: Any, *parameters: Any) -> Any:
    return types.ExternalFunction(name, result(*parameters))


add_reference = _declare("Py_IncRef", types.void, _OBJECT)
release_reference = _declare("Py_DecRef", types.void, _OBJECT)
get_error = _declare("PyErr_Occurred", _OBJECT)
clear_error = _declare("PyErr_Clear", types.void)
compute_hash = _declare("PyObject_Hash", _SIZE, _OBJECT)
untrack = _declare("PyObject_GC_UnTrack", types.void, _OBJECT)
"""Hide an object that cannot be part of a reference cycle from the garbage collector."""

create_int = _declare("PyLong_FromSsize_t", _OBJECT, _SIZE)
create_float = _declare("PyFloat_FromDouble", _OBJECT, types.float64)

get_string_length = _declare("PyUnicode_GetLength", _SIZE, _OBJECT)
copy_code_points = _declare("PyUnicode_AsUCS4", _SIZE, _OBJECT, types.uintp, _SIZE, types.intc)
"""`copy_code_points(string, buffer address, buffer length, whether to append NUL)`."""
create_substring = _declare("PyUnicode_Substring", _OBJECT, _OBJECT, _SIZE, _SIZE)

create_list = _declare("PyList_New", _OBJECT, _SIZE)
get_list_length = _declare("PyList_Size", _SIZE, _OBJECT)
get_list_item = _declare("PyList_GetItem", _OBJECT, _OBJECT, _SIZE)
"""Return a borrowed reference."""
set_list_item = _declare("PyList_SetItem", types.intc, _OBJECT, _SIZE, _OBJECT)
"""Steal the reference to the item, and release the one that it replaces."""
append_list_item = _declare("PyList_Append", types.intc, _OBJECT, _OBJECT)

create_tuple = _declare("PyTuple_New", _OBJECT, _SIZE)
set_tuple_item = _declare("PyTuple_SetItem", types.intc, _OBJECT, _SIZE, _OBJECT)
"""As `set_list_item`, for a tuple with a single reference."""
_get_type_slot = _declare("PyType_GetSlot", _SIZE, _OBJECT, types.intc)


@intrinsic  # type: ignore[untyped-decorator]
def _call_pointer(_: Any, function: Any, first: Any, second: Any, third: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        kind = ir.FunctionType(values[0].type, [values[0].type] * 3)
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), values[1:])

    return _OBJECT(_SIZE, _OBJECT, _OBJECT, _OBJECT), emit


@inlined
def create_instance(base: Address, subclass: Address, arguments: Address) -> Address:
    """Return `base.__new__(subclass, *arguments)`."""
    return _call_pointer(_get_type_slot(base, _TP_NEW), subclass, arguments, 0)  # type: ignore[no-any-return]


@inlined
def fetch_list_item(items: Address, index: Any) -> Address:
    """As `get_list_item`, but return a new reference."""
    item: Address = get_list_item(items, index)
    add_reference(item)
    return item
