"""Formulas and theorem files, as results."""

from typing import Any

from boundcalc import catalog
from boundcalc.api.inputs import Bound, Loadable, Values, ask
from boundcalc.api.public import public
from boundcalc.catalog import Catalog, Result


@public()
def parse(bound: Bound, /, *, values: Values = None, load: Loadable = (), **symbols: Any) -> Result:
    r"""Read an id or a formula, in plain text, Unicode or LaTeX.

    >>> parse(r"\frac{8L^2}{n\sigma}").expr
    8*L**2/(n*sigma)
    >>> parse("2 lemB2 + 1/n", L=1)
    1/n + 16/(nσ)
      for n ≥ 2
    """
    return ask([bound], symbols, values=values, load=load).bounds[0]


@public()
def load(*paths: Loadable) -> Catalog:
    """Read theorem files. Their results stand in front of the catalog's, and may cite those.

    Take results from what is returned, as `paper.my_gap` or `paper["my_gap"]`, or pass it to
    another function as `load=paper`. With no file it is the catalog.

    >>> load()["lemB2"].quantity
    'uniform stability'
    """
    return catalog.load(paths)
