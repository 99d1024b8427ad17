"""Looking into the index that a command has made."""

from tfidf_c import Index


def held(path="a.index"):
    index = Index.load(path)
    return {id: index.get(id).text for id in index.ids()}


def as_0_1_made(texts, path="a.index"):
    index = Index(store_text=True)
    index.add(list(texts.values()), list(texts))
    index.save(path)
