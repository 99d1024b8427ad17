"""The ``Vectorizer``."""

from __future__ import annotations

import copy
import dataclasses
import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tfidf_c._analysis import Analyzer
from tfidf_c._base import checks, container
from tfidf_c._base.errors import NotFittedError
from tfidf_c._base.files import FilePath
from tfidf_c._base.naming import public
from tfidf_c._base.text_input import Texts
from tfidf_c._base.threads import Progress
from tfidf_c._counts.counting import Tally
from tfidf_c._counts.sparse import Matrix, as_configured, csr_class
from tfidf_c._counts.vocabulary import Places
from tfidf_c._vectorize import model, saving
from tfidf_c._vectorize.embedding import weighted_means
from tfidf_c._vectorize.fitting import Fit, Settings
from tfidf_c._vectorize.model import Model
from tfidf_c._vectorize.pruning import Pruning, given_terms
from tfidf_c._vectorize.tokenizing import tokenizer_of
from tfidf_c._weighting import BM25, TfIdf, Weighting


@public
class Vectorizer:
    """Turns texts into a sparse matrix of weights, a row per text and a column per term.

    Args:
        analyzer: how a text becomes terms.
        weighting: ``TfIdf(...)`` or ``BM25(...)``.
        min_df, max_df: keep terms that are in at least, and at most, this many documents: a
            count if an int, a share if a float.
        max_features: of those, keep this many with the largest total counts.
        vocabulary: the terms to use as columns, in order. Nothing is then pruned.
        dtype: float64 or float32.

    >>> vectorizer = Vectorizer()
    >>> vectorizer.fit_transform(["red kettle", "blue kettle"]).toarray().round(2)
    array([[0.  , 0.58, 0.81],
           [0.81, 0.58, 0.  ]])
    >>> vectorizer.vocabulary_
    {'blue': 0, 'kettle': 1, 'red': 2}
    """

    # Pickles find what ``explain`` returns through this class.
    Explanation = model.Explanation
    TermWeight = model.TermWeight

    _fit: Fit | None = None

    def __init__(
        self,
        analyzer: Analyzer = Analyzer(),
        weighting: Weighting = TfIdf(),
        *,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        vocabulary: Iterable[str] | None = None,
        dtype: DTypeLike = np.float64,
    ) -> None:
        self.analyzer = analyzer
        self.weighting = weighting
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.vocabulary = list(vocabulary) if isinstance(vocabulary, Iterator) else vocabulary
        self.dtype = dtype

    def fit(
        self, texts: Texts, y: object = None, *, progress: Progress | None = None
    ) -> Vectorizer:
        """Learn the vocabulary and its document frequencies. ``y`` is ignored."""
        self._fit = self._fitted(texts, False, progress)[0]
        return self

    def fit_transform(
        self, texts: Texts, y: object = None, *, progress: Progress | None = None
    ) -> Matrix:
        """Fit, and return the texts' weights. They are read once."""
        fit, tally, columns = self._fitted(texts, True, progress)
        matrix = fit.model.weigh(tally, columns)
        self._fit = fit
        return as_configured(matrix)

    def partial_fit(
        self, texts: Texts, y: object = None, *, progress: Progress | None = None
    ) -> Vectorizer:
        """Learn from more texts. Any split into batches gives what one ``fit`` does."""
        settings = self._settings()
        self._fit = (self._fit or Fit(settings, ())).extended(settings, texts, progress)
        return self

    def transform(self, texts: Texts, *, progress: Progress | None = None) -> Matrix:
        """Return the texts' weights. Terms outside the vocabulary are ignored."""
        return as_configured(self._model.transform(texts, progress))

    def transform_queries(self, texts: Texts) -> Matrix:
        """Return ``Q``, such that ``Q @ X.T`` are the scores that an ``Index`` gives.

        ``transform`` would not do: both sides would carry the IDF.

        >>> vectorizer = Vectorizer(weighting=BM25())
        >>> X = vectorizer.fit_transform(["red kettle", "blue kettle"])
        >>> (vectorizer.transform_queries(["red"]) @ X.T).toarray().round(2)
        array([[0.28, 0.  ]])
        """
        fit = self._checked_fit
        return as_configured(fit.model.transform_queries(texts, fit.has_every_term))

    def inverse_transform(self, X: Any) -> list[NDArray[np.object_]]:
        """Return the terms that are not zero in each row of a sparse or dense matrix."""
        terms, matrix = self._model.vocabulary.terms, csr_class()(X, copy=True)
        if matrix.shape[1:] != (len(terms),):
            raise ValueError(f"X has shape {matrix.shape}, but there are {len(terms)} columns")
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        used, places = np.unique(matrix.indices, return_inverse=True)
        names = np.array(terms.take(used).tolist(), dtype=object)[places]
        return [names[start:end] for start, end in pairwise(matrix.indptr.tolist())]

    def build_analyzer(self) -> Callable[[Any], list[str]]:
        """Return the function from a text to its terms."""
        return self._model.terms_of if self._fit else self._settings().analyzer

    def build_tokenizer(self) -> Callable[[Any], list[str]]:
        """Return a function from a text to its words as written, stop words included.

        >>> tokenize = Vectorizer(Analyzer(stemmer="english", cjk="words")).build_tokenizer()
        >>> tokenize("The cats 喜欢牛奶")
        ['The', 'cats', '喜欢', '牛奶']
        """
        return tokenizer_of((self._fit.settings if self._fit else self._settings()).analyzer)

    def explain(self, text: str) -> model.Explanation:
        """Show how one text is weighted.

        >>> explanation = Vectorizer().fit(["hello world", "good day"]).explain("hello you")
        >>> explanation.terms[0].term, explanation.terms[0].weight, explanation.oov
        ('hello', 1.0, ['you'])
        """
        return self._model.explain(text)

    def embed(
        self, texts: Texts, vectors: Any, *, progress: Progress | None = None
    ) -> NDArray[Any]:
        """Return each text's word vectors, averaged by weight: zeros if it has none.

        ``vectors`` is a mapping from term to vector, or gensim's ``KeyedVectors``.

        >>> Vectorizer().fit(["up", "left"]).embed(["up left"], {"up": [0, 1], "left": [-1, 0]})
        array([[-0.5,  0.5]])
        """
        fitted = self._model
        return weighted_means(fitted.transform(texts, progress), fitted.vocabulary.terms, vectors)

    @property
    def vocabulary_(self) -> dict[str, int]:
        """The column of each term. Changing the dict does not change the model."""
        return self._model.columns

    @property
    def df_(self) -> NDArray[np.int64]:
        """How many of the fitted texts have each column's term."""
        df = self._model.vocabulary.df.view(np.int64)
        df.flags.writeable = False
        return df

    @property
    def idf_(self) -> NDArray[np.float64]:
        """The idf of each column."""
        return self._model.idf

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Return the term of each column."""
        return np.array(self._model.vocabulary.terms.tolist(), dtype=object)

    def save(self, path: FilePath) -> None:
        """Write the fitted model to one file. A failure leaves the old file whole."""
        container.save(path, saving.to_contents(self._checked_fit))

    @classmethod
    def load(cls, path: FilePath) -> Vectorizer:
        """Read a saved vectorizer. It runs no code, and raises ``FormatError`` on a bad file."""
        fit = container.load(path, saving.KIND, saving.from_contents)
        settings = fit.settings
        loaded = cls(
            settings.analyzer,
            settings.weighting,
            **dataclasses.asdict(settings.pruning),
            vocabulary=None if settings.given is None else settings.given.tolist(),
            dtype=settings.dtype.type,
        )
        loaded._fit = fit
        return loaded

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters, as scikit-learn asks for them."""
        params = {name: getattr(self, name) for name in _parameter_names(type(self))}
        for name in ("analyzer", "weighting"):
            if deep and dataclasses.is_dataclass(nested := params.get(name)):
                for field in dataclasses.fields(nested):
                    params[f"{name}__{field.name}"] = getattr(nested, field.name)
        return params

    def set_params(self, **params: Any) -> Vectorizer:
        """Set parameters for the next fit, nested ones such as ``analyzer__ngrams`` included."""
        changed = copy.copy(self)
        vars(changed).update((name, value) for name, value in params.items() if "__" not in name)
        valid = changed.get_params()
        if unknown := params.keys() - valid.keys():
            raise ValueError(
                f"no parameter is named {min(unknown)!r}; there are {', '.join(valid)}"
            )
        for name in ("analyzer", "weighting"):
            prefix = f"{name}__"
            nested = {key[len(prefix) :]: params[key] for key in params if key.startswith(prefix)}
            if nested:
                setattr(changed, name, getattr(changed, name).replace(**nested))
        vars(self).update(vars(changed))
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return self._fit is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(),
            input_tags=InputTags(two_d_array=False, string=True),
        )

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = [
            f"{name}={value!r:.200}"
            for name, value in self.get_params(deep=False).items()
            if repr(value) != repr(defaults[name].default)
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __copy__(self) -> Vectorizer:
        clone = object.__new__(type(self))
        vars(clone).update(vars(self))
        return clone

    def __deepcopy__(self, memo: dict[int, Any]) -> Vectorizer:
        # A fit never changes, so it is shared: pickling it would drop the terms still to prune.
        memo[id(self._fit)] = self._fit
        memo[id(self)] = clone = copy.copy(self)
        vars(clone).update(copy.deepcopy(vars(self), memo))
        return clone

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self))
        if fit := state.pop("_fit", None):
            # The analyzer goes beside the file, since it may hold a function.
            saved = container.dumps(saving.to_contents(fit, Analyzer()))
            state["_fit"] = saved, fit.settings.analyzer
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_fit" in state:
            saved, analyzer = state["_fit"]
            build = partial(saving.from_contents, analyzer=analyzer)
            self._fit = container.loads(saved, saving.KIND, build)

    @property
    def _checked_fit(self) -> Fit:
        if self._fit is None:
            raise NotFittedError("this Vectorizer is not fitted: call fit, or load a saved one")
        return self._fit

    @property
    def _model(self) -> Model:
        return self._checked_fit.model

    def _settings(self) -> Settings:
        checks.instance("analyzer", self.analyzer, Analyzer)
        checks.instance("weighting", self.weighting, TfIdf, BM25)
        return Settings(
            self.analyzer,
            self.weighting,
            Pruning(self.min_df, self.max_df, self.max_features),
            None if self.vocabulary is None else given_terms(self.vocabulary, self.analyzer),
            np.dtype(checks.one_of("dtype", np.dtype(self.dtype).name, saving.DTYPES)),
        )

    def _fitted(
        self, texts: Texts, rows: bool, progress: Progress | None
    ) -> tuple[Fit, Tally, Places | None]:
        settings = self._settings()
        tally = settings.count(texts, rows, progress)
        learnt, columns = settings.model_of(tally.vocabulary)
        return Fit.of(settings, learnt, pruned=columns is not None), tally, columns


def _parameter_names(kind: type) -> list[str]:
    """A subclass may take others."""
    parameters = inspect.signature(kind).parameters.values()
    return [p.name for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
