"""Random metadata, filters and queries."""

from datetime import date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from hypothesis import strategies as st

scalars = st.sampled_from(
    [
        *(0, 1, 2, -3, 2**53 + 1, 2**70, 0.0, -0.0, 1.0, 2.5, 2.0**53, True, False),
        *(float("inf"), float("nan"), "", "a", "b", "1", "é\0", "\ud83d\ude00", "😀", "2024-01-01"),
        *(date(2024, 1, 1), date.min, datetime(2024, 1, 1), datetime(2024, 1, 1, 0, 0, 0, 5)),
        datetime(2024, 1, 1, 2, tzinfo=timezone(timedelta(hours=2))),
        datetime(2024, 10, 27, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Berlin")),
    ]
)
_inner = st.sampled_from([None, [], [1, ["a"]], {}, {"date": "a", "dict": {"b": date.max}}])
values = scalars | st.lists(scalars | _inner, max_size=3) | _inner.filter(lambda v: v is not None)
records = st.dictionaries(st.sampled_from("fgh"), values)

_operands = scalars | st.lists(scalars, max_size=12)
_tests = _operands | st.one_of(
    st.dictionaries(st.sampled_from(["==", "!="]), _operands, min_size=1),
    st.dictionaries(st.sampled_from(["<", "<=", ">", ">="]), scalars, min_size=1, max_size=2),
    st.fixed_dictionaries({"exists": st.booleans()}),
)
filters = st.recursive(
    st.dictionaries(st.sampled_from("fgx"), _tests, min_size=1, max_size=2),
    lambda inner: (
        st.fixed_dictionaries({"$not": inner})
        | st.dictionaries(st.sampled_from(["$or", "$and"]), st.lists(inner, max_size=3))
    ),
    max_leaves=4,
)


def typed_query(generator, words, depth=3, patterns=True):
    """Return the text of a random tree of clauses."""

    def word():
        return generator.choice(words)

    def inner():
        return typed_query(generator, words, depth - 1, patterns)

    def several(make, joint):
        return joint.join(make() for _ in range(generator.randint(2, 3)))

    leaves = [
        *[word] * 3,
        lambda: several(word, "-"),
        lambda: f'"{word()}"',
        *[lambda: f'"{several(word, " ")}"'] * 2,
        lambda: f'"{several(word, " ")}"~{generator.randrange(4)}',
    ]
    if patterns:
        leaves += [
            lambda: word()[: generator.randint(1, 4)] + "*",
            lambda: word()[1:] + generator.choice(["~", "~0", "~2", "s", "xx"]),
            lambda: f"{word()}-{word()[:2]}*",
        ]
    branches = [
        *[lambda: several(inner, " ")] * 3,
        lambda: several(inner, " OR "),
        lambda: several(inner, " AND "),
        lambda: f"{inner()} {generator.choice(['-', 'NOT ', '+', 'title:', 'body:'])}{inner()}",
        lambda: generator.choice(["", "-", "+", "title:"]) + f"({inner()})",
        lambda: f"({inner()})^{generator.choice([2, 0.5, 0])}",
    ]
    return generator.choice(branches if generator.random() < depth / 3.5 else leaves)()
