"""The user's data: from a file or from arrays to a population."""

from boundcalc.simulation.data.dataset import Dataset
from boundcalc.simulation.data.prepare import as_problem
from boundcalc.simulation.data.sources import read_data

__all__ = ["Dataset", "as_problem", "read_data"]
