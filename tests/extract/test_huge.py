"""One huge text is read in pieces, and its kernel runs where Ctrl-C need not wait for it."""

import signal
import threading

import pytest

from tfidf_c import keywords, summarize, top_terms
from tfidf_c._extract import batch, tokens
from tfidf_c._extract.idf import FORMULA
from tfidf_c._extract.tagger import Tagger, taggers
from tfidf_c._native import extract as native

TEXT = "".join(
    f"The Bank of England has w{i % 17} red valves. 蜜蜂养殖需要{i}个蜂箱，ソフト。"
    for i in range(150)
)


@pytest.mark.parametrize("call", [keywords, summarize])
@pytest.mark.parametrize("text", [TEXT, "x" * 999, "tea " * 999])
def test_pieces_and_a_second_thread_change_no_result(call, text, monkeypatch):
    expected = call(text, 30)
    monkeypatch.setattr(tokens, "PIECE", 100)
    monkeypatch.setattr(native, "_LONG_CALL", 1)
    assert call(text, 30) == expected


@pytest.mark.parametrize("call", [keywords, top_terms])
def test_a_huge_text_among_others_is_read_alone_where_ctrl_c_is_noticed(call, monkeypatch):
    texts = [TEXT, "plum jam", TEXT + "Tea.", "Die Stadt und der Rhein"]
    expected, read, seen = call(texts), Tagger.tokens, {}

    def noting(self, some, *arguments):
        seen[tuple(some)] = threading.current_thread()
        return read(self, some, *arguments)

    monkeypatch.setattr(batch, "HUGE", 100)
    monkeypatch.setattr(Tagger, "tokens", noting)
    assert call(texts) == expected
    assert seen[texts[0],] is seen[texts[2],] is threading.current_thread()


def test_ctrl_c_does_not_wait_for_the_kernel_and_tells_it_to_stop(monkeypatch):
    monkeypatch.setattr(native, "_LONG_CALL", 1)
    tagged = taggers(None, None)(TEXT).read([TEXT], [[0]])
    interrupted, ended, counts = threading.Event(), threading.Event(), native.ffi.new("uint64_t *")
    found, seen = native.ffi.new("tfidf_keyword[]", 1), []

    def kernel(texts):
        while not interrupted.wait(0.05):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            seen.append(interrupted.wait(60))
        seen.append(
            native.lib.tfidf_keywords(texts, FORMULA.c, native.ffi.NULL, 3, 0, 1, found, counts)
        )
        ended.set()

    with pytest.raises(KeyboardInterrupt):
        tagged._call(kernel, TEXT.encode("utf-32-le"))
    interrupted.set()
    assert ended.wait(60)
    assert seen[0] is True and seen[1] != native.lib.TFIDF_OK and counts[0] == 0
