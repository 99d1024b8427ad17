"""Keep a searchable index of notes up to date, and show why each hit matched."""

from tfidf_c import Analyzer, Index

notes = {
    "boiler": ("home", "The boiler pump leaks when the pressure rises. Call the plumber."),
    "bike": ("home", "Bought a floor pump for the bike. Keep the tyre pressure at five bar."),
    "deploy": ("work", "The deploy failed: a memory leak in the importer. Rolled back."),
    "水泵": ("home", "花园的水泵漏水了，需要更换密封圈。"),
}
index = Index(Analyzer(stop_words="english", stemmer="english"), store_text=True)
index.add(
    [text for _, text in notes.values()],
    ids=list(notes),
    metadata=[{"folder": folder} for folder, _ in notes.values()],
)


def show(query, **options):
    print(f"\n{query}")
    for hit in index.search(query, k=3, **options):
        passage, spans, _ = index.snippet(query, hit.id, width=50)
        for start, end in reversed(spans):
            passage = f"{passage[:start]}[{passage[start:end]}]{passage[end:]}"
        print(f"  {hit.score:.3f}  {hit.id}: {passage}")


show("leaking pumps")
show("leaking pumps", where={"folder": "work"})
show("水泵漏水")

index.add(["The plumber fitted a new seal."], ids=["boiler"], metadata=[{"folder": "home"}])
show("leaking pumps")
