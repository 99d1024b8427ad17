"""``link`` and ``resolve`` decide well with no labels, on tables whose true pairs are known."""

import pickle
import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tfidf_c import link, match, resolve

OURS = [
    {"id": 1, "name": "Maple Bakery Ltd", "city": "Leeds"},
    {"id": 2, "name": "Harbor Garage", "city": "Hull"},
    {"id": 3, "name": "Café Zürich", "city": "York"},
    {"id": 4, "name": "Dune Travel", "city": "Leeds"},
    {"id": 5, "name": "青松茶叶有限公司", "city": "杭州"},
]
THEIRS = [
    {"id": 1, "name": "CAFE ZURICH", "city": None},
    {"id": 2, "name": "Maple Bakery", "city": "Leeds"},
    {"id": 3, "name": "青松茶叶公司", "city": "杭州"},
    {"id": 4, "name": "Oak Dental", "city": "Leeds"},
    {"id": 5, "name": "Harbour Garage", "city": "Hull"},
]
OBVIOUS = {(0, 1), (1, 4), (2, 0), (4, 2)}
LATIN = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
HAN = [chr(0x4E00 + 7 * number) for number in range(300)]


def things(count, syllables=LATIN):
    chance = random.Random(0)

    def words(count, length):
        return ["".join(chance.choices(syllables, k=length)) for _ in range(count)]

    firsts, lasts, streets, cities = words(60, 2), words(300, 3), words(200, 3), words(12, 3)
    return [
        {
            "name": f"{chance.choice(firsts)} {chance.choice(lasts)}",
            "street": f"{chance.randrange(1, 200)} {chance.choice(streets)}",
            "city": chance.choice(cities),
            "note": words(1, 2)[0],
        }
        for _ in range(count)
    ]


def copies(rows):
    """Each cell may be lost or mistyped, and the note is another."""
    chance = random.Random(1)

    def slipped(text):
        at = chance.randrange(len(text))
        return chance.choices([text, text[:at] + text[at + 1 :], None], [14, 5, 1])[0]

    return [
        {name: slipped(text) for name, text in row.items()} | {"note": chance.choice(rows)["note"]}
        for row in rows
    ]


def pairs_of(found):
    return {(left, right) for left, right, _ in found}


def f1(found, true):
    return 2 * len(found & true) / (len(found) + len(true))


@pytest.fixture(scope="module")
def half():
    """Two tables in which half the rows have a partner, and the true pairs."""
    rows = things(900)
    return rows[:600], copies(rows[300:]), {(row + 300, row) for row in range(300)}


@pytest.mark.parametrize("table", [list, pd.DataFrame, pl.DataFrame, pa.Table.from_pylist])
@pytest.mark.parametrize("one_to_one", [True, False])
def test_tables_of_five_rows_give_the_obvious_pairs(table, one_to_one):
    assert pairs_of(link(table(OURS), table(THEIRS), one_to_one=one_to_one)) == OBVIOUS
    assert resolve(table(OURS + THEIRS)).label.tolist() == [0, 1, 2, 3, 4, 2, 0, 4, 8, 1]


@pytest.mark.parametrize("syllables", [LATIN, HAN], ids=["latin", "han"])
def test_rows_with_a_partner_are_linked_and_the_others_are_not(syllables):
    rows = things(900, syllables)
    found = link(rows[:600], copies(rows[300:]))
    assert f1(pairs_of(found), {(row + 300, row) for row in range(300)}) > 0.96


def test_nine_in_ten_pairs_scored_nine_tenths_are_true(half):
    left, right, true = half
    sure = pairs_of(link(left, right, threshold=0.9))
    assert len(sure) > 250 and len(sure & true) >= 0.9 * len(sure)


@pytest.mark.parametrize("one_to_one", [True, False])
def test_tables_with_no_true_match_give_next_to_nothing(one_to_one):
    rows = things(1200)
    assert len(link(rows[:600], copies(rows[600:]), one_to_one=one_to_one)) < 12


def test_a_few_rows_find_their_partners_in_a_large_table():
    rows = things(2000)
    assert f1(pairs_of(link(copies(rows[:30]), rows[10:])), {(n + 10, n) for n in range(20)}) > 0.9


@pytest.mark.parametrize("few", [60, 100, 150, 200, 300])
def test_a_few_strangers_find_no_namesakes_in_a_large_table(few):
    rows = things(1500 + few)
    assert len(link(rows[-few:], copies(rows[:-few]))) < 0.02 * few


def test_several_partners_are_not_made_up_where_rows_have_one(half):
    left, right, true = half
    assert f1(pairs_of(link(left, right, one_to_one=False)), true) > 0.96


def catalogue(families):
    """Return three variants of each product, by model code or by size."""
    return [
        {
            "name": row["name"],
            "model": f"{16 * n}GB" if at % 2 else f"KX-{at}{n}",
            "by": row["city"],
        }
        for at, row in enumerate(things(families))
        for n in (1, 2, 4)
    ]


def in_the_name(rows):
    return [{"name": f"{row['name']} {row['model']}", "by": row["by"]} for row in rows]


def test_a_few_products_are_linked_among_many_variants():
    rows = in_the_name(catalogue(600))
    random.Random(0).shuffle(rows)
    theirs = [{"title": f"{row['name'].replace('-', '')} by {row['by']}"} for row in rows[840:]]
    assert f1(pairs_of(link(rows[:900], theirs)), {(840 + n, n) for n in range(60)}) > 0.85


def test_a_few_products_without_codes_are_found_in_a_catalogue_that_repeats_itself():
    rows = things(1200)
    words = [row["street"].split()[1] for row in rows]
    shop = [
        {
            "name": f"{row['city']} {row['name']} {row['note']}",
            "about": " ".join(words[at : at + 4]),
        }
        for at, row in enumerate(rows[:900])
    ]
    shop += [row | {"name": row["name"] + " boxed"} for row in shop[::3]]
    few = [
        {"name": rows[at]["name"], "about": " ".join([*words[at + 100 : at + 104], words[at]])}
        for at in range(876, 906)
    ]
    assert f1(pairs_of(link(few, shop)), {(n, 876 + n) for n in range(24)}) > 0.9


@pytest.mark.parametrize("laid_out", [list, in_the_name])
def test_resolve_keeps_variants_apart_and_their_copies_together(laid_out):
    rows = laid_out(catalogue(100))
    again = [row | {"name": row["name"].upper() + " new"} for row in rows[:60]]
    labels = resolve(rows + again).label
    assert all(len(set(family)) == 3 for family in labels[:300].reshape(-1, 3))
    assert labels[300:].tolist() == labels[:60].tolist()


def test_two_variants_alone_are_two_things():
    names = ["Nimbus Phone 128GB", "Nimbus Phone 256GB", "NIMBUS phone, 128GB", "Oak Kettle"]
    assert resolve({"name": names}).label.tolist() == [0, 1, 0, 3]


def test_weights_say_which_columns_tell_and_serve_as_columns(half):
    left, right, _ = half
    weights = link(left, right).weights
    assert min(weights["name"], weights["street"]) > 3 * weights["note"]
    assert match(left[300:310], right, columns=weights).right.tolist() == list(range(10))


def test_columns_with_other_names_are_paired_by_their_contents(half):
    left, right, true = half
    renamed = [{"c": row["city"], "b": row["street"], "a": row["name"]} for row in right]
    found = link(left, renamed)
    assert {("name", "a"), ("street", "b"), ("city", "c")} <= set(found.weights)
    assert f1(pairs_of(found), true) > 0.96
    named = link(left, renamed, [("name", "a"), ("street", "b")])
    assert list(named.weights) == [("name", "a"), ("street", "b")]


def test_one_column_may_hold_what_the_other_table_spreads_over_several(half):
    left, right, true = half
    joined = [{"all": " ".join(filter(None, row.values()))} for row in right]
    assert f1(pairs_of(link(left, joined)), true) > 0.9


def test_values_that_slipped_under_another_column_are_found(half):
    left, right, true = half
    right = [
        row | {"name": None, "street": f"{row['name'] or ''} {row['street'] or ''}"}
        if at % 2
        else row
        for at, row in enumerate(right)
    ]
    assert f1(pairs_of(link(left, right)), true) > 0.9


def test_a_row_has_several_partners_only_if_that_is_allowed():
    rows = things(400)
    orders, master = copies(rows * 3), rows[:300]
    true = {(order, order % 400) for order in range(1200) if order % 400 < 300}
    assert f1(pairs_of(link(orders, master, one_to_one=False)), true) > 0.95
    single = link(orders, master)
    assert len(set(single.right)) == len(set(single.left)) == len(single) > 270
    assert len(pairs_of(single) - true) < 5


def test_rows_that_all_have_many_partners_find_them():
    rows = things(600)
    orders = copies(rows[440:520] * 12)
    true = {(order, 440 + order % 80) for order in range(960) if order % 80 < 60}
    assert f1(pairs_of(link(orders, rows[:500], one_to_one=False)), true) > 0.95
    assert len(link(orders, rows[:440], one_to_one=False)) < 0.02 * len(orders)


def test_two_tables_that_both_hold_copies_are_linked():
    rows = copies(things(200) * 6)
    true = {(one, other) for one in range(600) for other in range(one % 200, 600, 200)}
    assert f1(pairs_of(link(rows[:600], rows[600:], one_to_one=False)), true) > 0.8
    assert len(pairs_of(link(rows[:600], rows[600:])) & true) > 480


def test_five_placeholders_make_no_group():
    fillers = [{"name": text} for text in ("see notes", "do not use", "xxx", "test", "cash")] * 200
    assert np.bincount(resolve(things(400) + fillers).label).max() <= 2


def test_a_partner_that_is_listed_three_times_is_still_linked_once():
    found = link(OURS, THEIRS + [THEIRS[1]] * 2)
    assert pairs_of(found) == OBVIOUS


def test_resolve_groups_the_copies_of_each_thing():
    rows = things(600)
    found = resolve(rows + copies(rows[:100] * 3))
    assert (found.label[600:] == np.arange(300) % 100).mean() > 0.85
    assert (found.label[:600] == np.arange(600)).mean() > 0.99


def test_a_vague_row_does_not_gather_unlike_ones():
    rows = things(200)
    vague = [{"city": city} for city in {row["city"]: None for row in rows}]
    assert np.bincount(resolve(rows + vague).label).max() <= 2


@pytest.mark.parametrize(("text", "count"), [("to be confirmed", 2000), ("N/A", 5), ("未知", 5)])
def test_placeholders_are_no_evidence_and_make_no_group(text, count):
    whole = [{"name": text, "city": text}] * count
    partly = [{"name": text, "city": f"{LATIN[number]}ton"} for number in range(5)]
    assert pairs_of(link(OURS + whole, THEIRS + whole)) == OBVIOUS
    found = resolve(OURS + THEIRS + whole + partly)
    assert found.label[:10].tolist() == [0, 1, 2, 3, 4, 2, 0, 4, 8, 1]
    assert np.bincount(found.label).max() == 2


def test_tables_of_one_row_or_none():
    assert pairs_of(link(OURS[:1], THEIRS[1:2])) == {(0, 0)}
    assert pairs_of(link(OURS[:1], [{"firm": "Maple Bakery", "town": "Leeds"}])) == {(0, 0)}
    assert not link(OURS[:1], THEIRS[:1]) and not link([], THEIRS) and not link(OURS, [], ["name"])
    assert resolve(OURS[:1]).label.tolist() == [0] and not len(resolve([]))


def test_an_empty_column_changes_nothing():
    left, right = ([row | {"fax": None} for row in side] for side in (OURS, THEIRS))
    assert pairs_of(link(left, right)) == OBVIOUS
    assert not link(left, right, ["fax"])
    assert resolve(left, "fax").label.tolist() == list(range(5))


def test_only_rows_of_equal_keys_are_linked():
    assert pairs_of(link(OURS, THEIRS, keys="city")) == OBVIOUS - {(2, 0)}
    assert pairs_of(link(OURS, THEIRS, keys=([1, 2, 3, 4, 5], [9, 1, 9, 9, 9]))) == {(0, 1)}
    assert resolve(OURS[:1] * 3, keys=[1, 2, 1]).label.tolist() == [0, 1, 0]


def test_the_answer_is_the_same_at_any_thread_count(half, set_threads):
    left, right, _ = half
    answers = []
    for threads in (1, 3):
        set_threads(threads)
        answers.append((link(left, right), resolve(left + right)))
    assert answers[0] == answers[1]


def test_results_show_each_columns_similarity():
    table = pickle.loads(pickle.dumps(link(OURS, THEIRS))).to_pandas(OURS, THEIRS, unmatched=True)
    assert list(table)[:6] == [
        "left",
        "right",
        "score",
        "name_similarity",
        "city_similarity",
        "left_id",
    ]
    assert table.loc[2, "name_similarity"] == 1 and np.isnan(table.loc[2, "city_similarity"])
    table = resolve(OURS + THEIRS).to_pandas(OURS + THEIRS)
    assert table.loc[5, ["label", "name_similarity", "row_name"]].tolist() == [2, 1, "CAFE ZURICH"]


def test_a_notebook_shows_users_names_as_text():
    rows = [{"<b>": "Maple Bakery"}] * 2
    for html in (link(rows, rows)._repr_html_(), resolve(rows)._repr_html_()):
        assert "<th>&lt;b&gt;_similarity</th>" in html and html.count("<td>1</td>") >= 2


@pytest.mark.parametrize(
    ("left", "options", "message"),
    [
        (["Maple Bakery"], {}, "left must be a pandas"),
        ([{"id": 1}], {}, "left has no column to compare"),
        (OURS, {"columns": ["town"]}, "left has no column 'town'"),
        (OURS, {"columns": {"name": 3}}, "learnt"),
        (OURS, {"keys": "town"}, "left has no column 'town'"),
        (OURS, {"threshold": 50}, "write 80% as 0.8"),
        ([dict.fromkeys(range(201), "x")], {}, "the limit is 200"),
        (pd.DataFrame([["a", "b"]], columns=["name", "name"]), {}, "two columns named"),
    ],
)
def test_bad_input_names_its_cause(left, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        link(left, THEIRS, **options)
