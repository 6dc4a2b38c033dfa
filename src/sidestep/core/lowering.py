"""Less LLVM IR than Numba would write for a kernel, with the same meaning."""

# mypy: disable-error-code="misc, untyped-decorator"

from collections import Counter
from typing import Any

from numba import types
from numba.core import cgutils, ir, lowering
from numba.extending import models, register_model

_RANGE, _RANGE_LOOP = types.range_state64_type, types.range_iter64_type
_PAIR = ("pair_first", "pair_second")


class WholeTupleModel(models.TupleModel):
    """Passes a tuple as one argument. Numba would take it apart into hundreds at every call."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, _: Any, value: Any) -> Any:
        return value

    from_argument = as_argument


@register_model(types.NamedTuple)
def _tuple_model(manager: Any, kind: Any) -> Any:
    """Other libraries' tuples keep Numba's model, which their cached code expects."""
    ours = kind.instance_class.__module__.startswith("sidestep.")
    return (WholeTupleModel if ours else models.TupleModel)(manager, kind)


class KernelLower(lowering.Lower):
    """Keeps tuples, arrays and ranges off the stack, where LLVM would split them at every use."""

    def _find_singly_assigned_variable(self) -> None:
        """Add what only the first block assigns, such as the arguments."""
        super()._find_singly_assigned_variable()
        assigned = {
            label: [statement.target.name for statement in block.find_insts(ir.Assign)]
            for label, block in self.blocks.items()
        }
        times = Counter(name for names in assigned.values() for name in names)
        self._singly_assigned_vars |= {name for name in assigned[self.firstblk] if times[name] == 1}

    def lower_expr(self, wanted: Any, expression: Any) -> Any:
        if expression.op == "getiter" and self.typeof(expression.value.name) == _RANGE:
            return self._begin_loop(self.loadvar(expression.value.name))
        if expression.op == "iternext" and self.typeof(expression.value.name) == _RANGE_LOOP:
            return self._advance_loop(self.loadvar(expression.value.name))
        if expression.op in _PAIR:
            pair = self.loadvar(expression.value.name)
            return self.builder.extract_value(pair, _PAIR.index(expression.op))
        return super().lower_expr(wanted, expression)

    def lower_call(self, wanted: Any, call: Any) -> Any:
        function = None if call.vararg else getattr(self.typeof(call.func.name), "typing_key", None)
        if function is range and wanted == _RANGE and len(call.args) < 3:
            zero, one = (self.context.get_constant(types.int64, n) for n in (0, 1))
            *_, start, stop = zero, *(self._cast_var(end, types.int64) for end in call.args)
            return cgutils.make_anonymous_struct(self.builder, [start, stop, one])
        if function is len and isinstance(self.typeof(call.args[0].name), types.Array):
            return self._shape(call.args[0])[0]
        return super().lower_call(wanted, call)

    def lower_getitem(self, wanted: Any, expression: Any, array: Any, index: Any, call: Any) -> Any:
        if not self._is_element(array, index):
            return super().lower_getitem(wanted, expression, array, index, call)
        kind, context = self.typeof(array.name), self.context
        address, alignment = self._address(array, index), None if kind.aligned else 1
        element = context.unpack_value(self.builder, kind.dtype, address, alignment)
        return context.cast(self.builder, element, kind.dtype, wanted)

    def lower_setitem(self, array: Any, index: Any, value: Any, call: Any) -> Any:
        if not self._is_element(array, index):
            return super().lower_setitem(array, index, value, call)
        kind, context = self.typeof(array.name), self.context
        address, alignment = self._address(array, index), None if kind.aligned else 1
        element = self._cast_var(value, kind.dtype)
        return context.pack_value(self.builder, kind.dtype, element, address, alignment)

    def _begin_loop(self, span: Any) -> Any:
        start, stop, step = cgutils.unpack_tuple(self.builder, span, 3)
        place = cgutils.alloca_once_value(self.builder, start)
        return cgutils.make_anonymous_struct(self.builder, [place, stop, step, place.type(None)])

    def _advance_loop(self, loop: Any) -> Any:
        """Compare the index itself, so that LLVM knows its bounds. Numba would keep a count."""
        builder = self.builder
        place, stop, step = cgutils.unpack_tuple(builder, loop, 3)
        index = builder.load(place)
        builder.store(builder.add(index, step, flags=["nsw"]), place)
        below, above = (builder.icmp_signed(sign, index, stop) for sign in "<>")
        goes_on = builder.select(cgutils.is_neg_int(builder, step), above, below)
        return cgutils.make_anonymous_struct(builder, [index, goes_on])

    def _index_types(self, index: Any) -> tuple[Any, ...]:
        kind = self.typeof(index.name)
        return tuple(kind) if isinstance(kind, types.BaseTuple) else (kind,)

    def _is_element(self, array: Any, index: Any) -> bool:
        kind, axes = self.typeof(array.name), self._index_types(index)
        is_plain = isinstance(kind, types.Array) and kind.layout == "C" and kind.ndim == len(axes)
        return is_plain and all(isinstance(axis, types.Integer) for axis in axes)

    def _field(self, array: Any, name: str) -> Any:
        model = self.context.data_model_manager[self.typeof(array.name)]
        return model.get(self.builder, self.loadvar(array.name), name)

    def _shape(self, array: Any) -> Any:
        return cgutils.unpack_tuple(self.builder, self._field(array, "shape"))

    def _address(self, array: Any, index: Any) -> Any:
        context, builder = self.context, self.builder
        shape, given = self._shape(array), self.loadvar(index.name)
        several = isinstance(self.typeof(index.name), types.BaseTuple)
        parts = cgutils.unpack_tuple(builder, given) if several else [given]
        offset = None
        for axis, kind in enumerate(self._index_types(index)):
            place = context.cast(builder, parts[axis], kind, types.intp)
            if kind.signed:
                from_end = builder.add(place, shape[axis])
                place = builder.select(cgutils.is_neg_int(builder, place), from_end, place)
            if context.enable_boundscheck:
                cgutils.do_boundscheck(context, builder, place, shape[axis], axis)
            if axis:
                rows = builder.mul(offset, shape[axis], flags=["nsw"])
                place = builder.add(rows, place, flags=["nsw"])
            offset = place
        return builder.gep(self._field(array, "data"), [offset], inbounds=True)
