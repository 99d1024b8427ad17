import random

import pytest

from fuzz import index, loader, query, scanner


@pytest.mark.parametrize("target", [index, loader, query, scanner])
def test_the_fuzzers_seeds_and_some_changes_to_them_pass(target, monkeypatch):
    monkeypatch.setattr(target, "PLAIN_ONE_IN", 1, raising=False)
    draw = random.Random(0)
    for seed in target.seeds():
        target.run(seed)
        changed = bytearray(seed)
        changed[draw.randrange(len(seed))] ^= 1 << draw.randrange(8)
        target.run(bytes(changed))


def test_no_seed_of_the_index_fuzzer_is_refused_before_it_is_used(monkeypatch):
    monkeypatch.setattr(index, "FormatError", ())
    for seed in index.seeds():
        index.run(seed)
