from itertools import product

import pytest

from tfidf_c._analysis.foldings import Spelling, WordFolding
from tfidf_c._native.text import ASCII, Alphabet, _usual_letter


@pytest.mark.parametrize("punctuation", ["gap", "joint", "none"])
@pytest.mark.parametrize("keep_symbols", [False, True])
def test_the_usual_ascii_is_what_asking_would_give(punctuation, keep_symbols):
    for flags, more_letters in product(product([False, True], repeat=5), ["", "_'"]):
        folding = WordFolding(Spelling(*flags), more_letters, punctuation, False, keep_symbols)
        alphabet, usual = Alphabet(folding), sorted(set(ASCII) - set(folding.unusual_ascii()))
        assert len(usual) >= 61
        assert [_usual_letter(c, folding.lowercase) for c in usual] == [
            *map(alphabet._shaped, usual)
        ]
