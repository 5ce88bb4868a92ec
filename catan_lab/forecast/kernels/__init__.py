"""The solver's inner loops, compiled by Numba on first use. Nothing outside this folder is compiled.

Hands are numbers, in order of size. In every table, the number just past the last hand means "no such hand".
The callers allocate all memory, which keeps compiling quick.
"""

from catan_lab.forecast.kernels.tables import Array

__all__ = ["Array"]
