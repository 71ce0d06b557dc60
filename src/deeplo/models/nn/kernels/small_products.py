"""A matrix product for numba's kernels. On matrices this small, BLAS spends half its time repacking them."""

from typing import Any

from llvmlite import ir
from numba import float32, njit, void
from numba.core import cgutils
from numba.extending import intrinsic

# The largest tile's sums fill twelve vector registers, of which AVX2 has sixteen. The others take what is left over at
# the edges. Each sum is made in the same order whatever the tile, so the results do not depend on the processor.
_HEIGHTS = (4, 1)
_WIDTHS_BY_LANES = {8: (24, 8, 4, 2, 1), 16: (48, 16, 4, 1)}


class _Emitter:
    """Writes C += A B in LLVM's own language, since numba has no vector type to keep a tile of C in registers."""

    def __init__(self, context: Any, builder: Any, kinds: Any, arrays: Any) -> None:
        self.context, self.builder = context, builder
        self.lanes = 16 if "+avx512f" in context.codegen().magic_tuple()[2] else 8
        self.c, self.a, self.b = (
            (kind, context.make_array(kind)(context, builder, array)) for kind, array in zip(kinds, arrays, strict=True)
        )
        self.rows, self.columns = cgutils.unpack_tuple(builder, self.c[1].shape)
        self.depth = cgutils.unpack_tuple(builder, self.b[1].shape)[0]

    def product(self) -> None:
        for width, across in self._loops(self.columns, _WIDTHS_BY_LANES[self.lanes]):
            with across as (column, _):
                for height, down in self._loops(self.rows, _HEIGHTS):
                    with down as (row, _):
                        columns = self._following(column, range(0, width, self.lanes))
                        self._tile(self._following(row, range(height)), columns, min(width, self.lanes))

    def _following(self, start: Any, offsets: range) -> list[Any]:
        return [self.builder.add(start, start.type(offset)) for offset in offsets]

    def _loops(self, length: Any, steps: tuple[int, ...]) -> Any:
        """A loop for each step, over as much as it divides of what the one before has left."""
        start = length.type(0)
        for step in steps:
            stop = self.builder.sub(length, self.builder.urem(length, length.type(step)))
            yield step, cgutils.for_range_slice(self.builder, start, stop, length.type(step))
            start = stop

    def _tile(self, rows: list[Any], columns: list[Any], lanes: int) -> None:
        """Each of `columns` is the start of a vector of `lanes` numbers."""
        build, fused = self.builder, ("contract",)
        places = [self._at(self.c, row, column, lanes) for row in rows for column in columns]
        sums = [cgutils.alloca_once_value(build, build.load(place, align=4)) for place in places]
        first_lane = ir.VectorType(ir.IntType(32), lanes)([0] * lanes)
        with cgutils.for_range(build, self.depth) as loop:
            vectors = [build.load(self._at(self.b, loop.index, column, lanes), align=4) for column in columns]
            numbers = (build.load(self._at(self.a, row, loop.index, 1), align=4) for row in rows)
            spread = (build.shuffle_vector(number, number, first_lane) for number in numbers)
            products = (build.fmul(each, vector, flags=fused) for each in spread for vector in vectors)
            for total, product in zip(sums, products, strict=True):
                build.store(build.fadd(build.load(total), product, flags=fused), total)
        for place, total in zip(places, sums, strict=True):
            build.store(build.load(total), place, align=4)

    def _at(self, matrix: Any, row: Any, column: Any, width: int) -> Any:
        kind, array = matrix
        pointer = cgutils.get_item_pointer(self.context, self.builder, kind, array, [row, column])
        return self.builder.bitcast(pointer, ir.VectorType(ir.FloatType(), width).as_pointer())


@intrinsic
def _add_product(typing: Any, c: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arrays: Any) -> None:
        _Emitter(context, builder, signature.args, arrays).product()

    return void(c, a, b), emit


@njit(void(float32[:, :], float32[:, :], float32[:, :]), cache=True)
def add_product(c: Any, a: Any, b: Any) -> None:
    """C [M, N] += A [M, K] B [K, N]. Each row of C and of B must be contiguous; nothing is checked."""
    _add_product(c, a, b)  # type: ignore[call-arg]
