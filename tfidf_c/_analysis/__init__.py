"""Text to terms: the ``Analyzer``, what Unicode means to it, and the pipeline that runs it."""

from tfidf_c._analysis.analyzing import Analyzer as Analyzer
from tfidf_c._analysis.pipeline import Pipeline as Pipeline
from tfidf_c._analysis.saving import analyzer_from_json as analyzer_from_json
from tfidf_c._analysis.saving import analyzer_to_json as analyzer_to_json
from tfidf_c._analysis.stems import StemmerMissing as StemmerMissing
