"""Keywords and summaries: what a text is about, in its own words."""

from tfidf_c._extract.corpus_terms import top_terms as top_terms
from tfidf_c._extract.detection import language_of as language_of
from tfidf_c._extract.phrases import Keyword as Keyword
from tfidf_c._extract.phrases import keywords as keywords
from tfidf_c._extract.splitting import Passage as Passage
from tfidf_c._extract.splitting import passages as passages
from tfidf_c._extract.summary import Sentence as Sentence
from tfidf_c._extract.summary import summarize as summarize
from tfidf_c._extract.tagger import default_analyzer as default_analyzer
