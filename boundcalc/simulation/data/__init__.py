r"""The user's data: from a file or from arrays to a population.

`sources` reads labelled rows, with `delimited` to find the separator, header and decimal mark of a
table. `dataset` standardises the features, and subsamples the rows until one solve is quick.

>>> from boundcalc.simulation.data.sources import read_bytes
>>> data = read_bytes("sizes.csv", b"size;label\n1,5;0\n2,25;1\n")
>>> data.x.tolist(), data.y.tolist()
([[1.5], [2.25]], [0.0, 1.0])
"""

from boundcalc.simulation.data.dataset import Dataset, as_problem
from boundcalc.simulation.data.sources import read_data

__all__ = ["Dataset", "as_problem", "read_data"]
