"""``link`` and ``resolve``, and the options of ``dedupe`` and ``match`` for tables."""

import os

import pytest

OURS = "id,name,city\na,Maple Bakery Ltd,Leeds\nb,Harbor Garage,Hull\nc,Dune Travel,York\n"
THEIRS = "ref;Firm;Town\nx;Harbour Garage;Hull\ny;Oak Dental;Bath\nz;MAPLE BAKERY;Leeds\n"
SHOPS = (
    "name,address\nKiko,Unit 4 Harbourside Retail Park Hull\n"
    "Zest,Unit 4 Harbourside Retail Park Hull\nKiko,Harbourside Hull\n"
)


@pytest.fixture
def both(write):
    return write("ours.csv", OURS), write("theirs.csv", THEIRS)


def column(found, name):
    return [row[name] for row in found]


def test_link_gives_both_rows_the_probability_and_each_similarity(rows, run, both):
    found = rows("link", *both, "--right-id-column", "ref")
    assert list(found[0]) == [
        "id", "name", "city", "probability", "name_Firm_similarity", "city_Town_similarity",
        "match_ref", "match_Firm", "match_Town",
    ]  # fmt: skip
    assert column(found, "match_ref") == ["z", "x", ""]
    assert column(found, "city_Town_similarity") == ["1.0", "1.0", ""]
    assert "2 of 3 rows linked" in run("link", *both).stderr


def test_link_takes_named_columns_and_keys(rows, both, write):
    named = "--column", "NAME", "--right-column", "firm"
    assert column(rows("link", *both, *named), "match_ref") == ["z", "x", ""]
    write("theirs.csv", THEIRS.replace("Leeds", "York"))
    found = rows("link", *both, *named, "--key", "city", "--right-key", "town")
    assert column(found, "match_ref") == ["", "x", ""]


def test_link_gives_a_row_several_partners_with_many(rows, both, write):
    write("theirs.csv", THEIRS + "w;Maple Bakery Ltd;Leeds\n")
    assert column(rows("link", *both), "id") == ["a", "b", "c"]
    assert column(rows("link", *both, "--many"), "match_ref") == ["w", "z", "x", ""]


def test_resolve_groups_the_rows_of_several_inputs(rows, write):
    more = "ID,Name,City\nd,MAPLE BAKERY,Leeds\n"
    found = rows("resolve", write("a.csv", OURS), write("b.csv", more), "--show", "duplicates")
    assert [(row["id"], row["group"]) for row in found] == [("a", "a"), ("d", "a")]
    assert list(found[0])[3:] == ["group", "probability", "name_similarity", "city_similarity"]
    assert column(rows("resolve", "-", input=OURS), "group") == ["a", "b", "c"]


@pytest.mark.parametrize("command", ["link", "match"])
def test_an_input_without_rows_gives_no_partners(command, rows, both, write):
    empty = write("empty.csv", "name,city\n")
    options = "--key", "city", *(["--weight", "name=2"] if command == "match" else [])
    assert column(rows(command, both[0], empty, *options), "id") == ["a", "b", "c"]
    assert rows(command, empty, both[0], *options) == rows("resolve", empty) == []


@pytest.mark.parametrize("command", ["link", "match"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_encoding_is_for_left_alone(command, encoding, rows, write):
    text = "name\nCafé Müller\n"
    sides = write("a.csv", text.encode("cp1252")), write("b.csv", text.encode(encoding))
    (found,) = rows(command, *sides, "--encoding", "cp1252")
    assert found["name"] == found["match_name"] == "Café Müller"
    (found,) = rows(
        command, write("c.csv", text.encode("utf-8-sig")), sides[1], "--encoding=cp1252"
    )
    assert found["name"] == "Café Müller"


def test_an_output_is_as_private_as_either_input_and_replaces_neither(run, both):
    os.chmod(both[1], 0o600)
    run("link", *both, "-o", "out.csv")
    assert os.stat("out.csv").st_mode & 0o777 == 0o600
    run("link", *both, "-o", both[1], status=2)
    run("resolve", both[0], "-o", both[0], status=2)


def test_match_without_a_threshold_calls_nothing_matched(run, both):
    command = "match", *both, "--column", "name", "--right-column", "firm"
    said = run(*command).stderr
    assert "matched" not in said
    bands = [line.split()[-1] for line in said.splitlines() if line.startswith("  ")]
    assert sum(map(int, bands)) == 3 and bands[0] == "0"
    assert "2 of 3 rows matched" in run(*command, "--threshold", "0.5").stderr


def test_columns_are_weighted(rows, write):
    weights = "--weight", "NAME=3", "--column", "address"
    shops = write("shops.csv", SHOPS)
    assert column(rows("dedupe", shops, *weights, "--threshold=0.7"), "group") == ["1", "2", "1"]
    found = rows("match", shops, shops, *weights, "-k2")
    assert column(found, "match_id")[:2] == ["1", "3"]


def test_dedupe_takes_a_measure_a_linkage_and_keys(rows, write):
    chain = write("a.csv", "text,shop\noak elm,1\nelm fir,1\nfir ash,1\noak elm,2\n")
    command = "dedupe", chain, "--measure=jaccard", "--threshold=0.3", "--key=shop"
    assert column(rows(*command), "score") == ["1.0", "0.333333", "1.0", "1.0"]
    assert column(rows(*command, "--linkage=connected"), "group") == ["1", "1", "1", "4"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--key", "town"], "no column 'town' for --key"),
        (["--key", "city"], "no column 'city' for --right-key"),
        (["--right-key", "town"], "one --right-key for each --key"),
        (["--weight", "name"], "name=3"),
        (["--weight", "city=2"], "one --right-column for each --column"),
    ],
)
def test_a_wrong_column_is_named(options, message, run, both):
    named = "--column", "name", "--right-column", "firm"
    assert message in run("match", *both, *named, *options, status=2).stderr
