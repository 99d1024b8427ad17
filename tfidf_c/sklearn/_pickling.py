"""What a pickle of one of these classes holds."""

from __future__ import annotations

import warnings
from typing import Any

import sklearn
from sklearn.base import BaseEstimator
from sklearn.exceptions import InconsistentVersionWarning

CACHES = "_columns", "_reader"


class PicklesLikeSklearn(BaseEstimator):
    """Pickles only what scikit-learn's own class would, which outlives this package's insides.

    That includes scikit-learn's version, which it records for no class from outside its package.
    """

    def __getstate__(self) -> dict[str, Any]:
        state = {k: v for k, v in super().__getstate__().items() if k not in CACHES}
        if type(self).__module__ == "tfidf_c.sklearn":
            state["_sklearn_version"] = sklearn.__version__
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        version = state.pop("_sklearn_version", sklearn.__version__)
        if version != sklearn.__version__:
            warning = InconsistentVersionWarning(
                estimator_name=type(self).__name__,
                current_sklearn_version=sklearn.__version__,
                original_sklearn_version=version,
            )
            warnings.warn(warning, stacklevel=2)
        super().__setstate__(state)
