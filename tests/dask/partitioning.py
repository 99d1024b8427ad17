"""Bags and Series that are cut where a test wants."""

import dask.bag
import dask.dataframe
import pandas as pd


def split(values, cuts, kind):
    """Return a Bag or Series that is cut at these rows."""
    parts = [values[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    if kind == "bag":
        return dask.bag.from_delayed([dask.delayed(part, traverse=False) for part in parts])
    dtype = pd.Series(values).dtype
    return dask.dataframe.from_map(pd.Series, parts, dtype=dtype, meta=(None, dtype))
