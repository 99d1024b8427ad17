"""scikit-learn's own text classes, held here because ours may take their place in its module."""

from sklearn.feature_extraction.text import CountVectorizer as CountVectorizer
from sklearn.feature_extraction.text import HashingVectorizer as HashingVectorizer
from sklearn.feature_extraction.text import TfidfTransformer as TfidfTransformer
from sklearn.feature_extraction.text import TfidfVectorizer as TfidfVectorizer
from sklearn.feature_extraction.text import strip_accents_ascii as strip_accents_ascii
from sklearn.feature_extraction.text import strip_accents_unicode as strip_accents_unicode
