"""Text classification with a grid search, once with each kind of vectorizer."""

from itertools import product

from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from tfidf_c import Vectorizer
from tfidf_c.sklearn import TfidfVectorizer

things = ["The kettle", "This lamp", "Our new chair", "The delivery"]
verdicts = {"was good": 1, "was not good": 0, "was bad": 0, "was not bad": 1}
texts = [f"{thing} {verdict}" for thing, verdict in product(things, verdicts)]
labels = [verdicts[verdict] for _, verdict in product(things, verdicts)]

for vectorizer, ngrams in (TfidfVectorizer(), "ngram_range"), (Vectorizer(), "analyzer__ngrams"):
    steps = [("text", vectorizer), ("best", SelectKBest(chi2)), ("model", LogisticRegression(C=10))]
    grid = {f"text__{ngrams}": [(1, 1), (1, 2)], "best__k": [4, 6]}
    search = GridSearchCV(Pipeline(steps), grid, cv=4, n_jobs=2).fit(texts, labels)
    print(type(vectorizer).__name__, search.best_params_, search.best_score_)
    print(search.predict(["The table was not bad", "The table was not good"]))
