"""Parsing and planning a query, and running the plan, as csrc/query/api.h describes them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfidf_c._native.base import SEED, CData, ffi, lib, owned
from tfidf_c._native.counter import KEY_END, Counter
from tfidf_c._native.search import AllowedRows, Hit, Request, Scorer, Searcher
from tfidf_c._native.segment import check, remember_error
from tfidf_c._native.strings import PADDING

MOST_CLAUSES, MOST_PATTERNS = lib.TFIDF_MOST_CLAUSES, lib.TFIDF_MOST_PATTERNS
DEEPEST, ANY_FIELD, IN_ORDER = lib.TFIDF_DEEPEST, lib.TFIDF_ANY_FIELD, lib.TFIDF_IN_ORDER
REQUIRE_ALL, RANKING, NO_SYNTAX = lib.TFIDF_REQUIRE_ALL, lib.TFIDF_RANKING, lib.TFIDF_NO_SYNTAX
TYPOS, CALLER_READS = lib.TFIDF_TYPOS, lib.TFIDF_CALLER_READS
NO_POSITIONS, TELL_LEAVES = lib.TFIDF_NO_POSITIONS, lib.TFIDF_TELL_LEAVES
EVERY_ROW = lib.TFIDF_EVERY_ROW

Question = CData  # a tfidf_plan_question
Share = tuple[int, float, int, float, float]  # a term's count, tf, df, idf and share of a score

_TOPICS = "memos terms required phrase corrected pattern in_field positions leaf root".split()
_ANSWERERS = {getattr(lib, f"TFIDF_PLAN_{topic.upper()}"): f"_on_{topic}" for topic in _TOPICS}
_PAST_LIMIT = {
    lib.TFIDF_TOO_DEEP: f"a Query nests at most {DEEPEST} deep",
    lib.TFIDF_TOO_MANY_CLAUSES: f"a Query has at most {MOST_CLAUSES:,} clauses,"
    f" of which {MOST_PATTERNS} may be prefixes or typos",
}
_SPARE_BYTES = 2**16  # a planner that holds more is too large to keep around
_NULL = ffi.NULL


def _raise(status: int) -> None:
    if status in _PAST_LIMIT:
        raise ValueError(_PAST_LIMIT[status])
    check(status)


def check_limits(text: str) -> None:
    if status := lib.tfidf_parse(text, str.__len__(text), _NULL, _NULL):
        _raise(status)


@ffi.def_extern(error=False, onerror=remember_error)  # type: ignore[untyped-decorator]
def tfidf_ask_plan(handle: CData, question: Question) -> bool:
    plan = ffi.from_handle(handle)
    keys = ffi.unpack(question.keys, size).split(KEY_END)[:-1] if (size := question.size) else []
    text = plan._text[question.start : question.end]
    if answer := getattr(plan, _ANSWERERS[question.topic])(text, keys, question):
        listed = KEY_END.join([*answer, PADDING])
        check(lib.tfidf_planner_take(plan._planner, listed, len(listed) - len(PADDING)))
    return True


_ASK = lib.tfidf_ask_plan


class Plan:
    """A filter and a bag of weighted terms, for one ``scorer``.

    A subclass answers each tfidf_plan_topic with a method ``_on_topic(text, keys, question)``.
    """

    scorer: Scorer
    _idle: list[tuple[CData, CData]] = []  # noqa: RUF012

    def read(self, counter: Counter, text: str, fields: list[int] | None, options: int) -> None:
        try:
            self._planner, self._c = self._idle.pop()
        except IndexError:
            self._planner = owned(lib.tfidf_planner_new(SEED), lib.tfidf_planner_free)
            self._c = ffi.cast("tfidf_plan *", self._planner)
        self._counter, self._text = counter, str.__str__(text)  # a subclass may slice otherwise
        if status := lib.tfidf_planner_read(
            self._planner,
            self.scorer.c,
            counter.c,
            self._text,
            len(self._text),
            fields or _NULL,
            options,
            _ASK,
            ffi.new_handle(self),
        ):
            _raise(status)

    def _on_memos(self, *_: Any) -> None:
        self._counter.answer(lib.TFIDF_ASKING)

    def release(self) -> None:
        """Offer its memory to the next plan. It is then of no more use."""
        if self._c.held < _SPARE_BYTES:
            self._idle.append((self._planner, self._c))

    def search(self, request: Request, stored: tuple[Any, Any, Any]) -> list[Hit]:
        (k, least, allowed), searcher = request, Searcher.take()
        rows = _NULL if allowed is None else allowed.c
        if status := lib.tfidf_plan_search(searcher.c, self.scorer.c, self._c, k, least, rows):
            check(status)
        hits = searcher.hits(stored)
        searcher.release()
        return hits

    def count(self, allowed: AllowedRows | None, tallies: Sequence[Any] = ()) -> int:
        """Count the rows that pass. ``tallies`` has a tfidf_tally's fields for each segment."""
        searcher, rows = Searcher.take(), _NULL if allowed is None else allowed.c
        count: int = lib.tfidf_plan_count(
            searcher.c, self.scorer.c, self._c, rows, tallies or _NULL
        )
        if count < 0:
            check(-count)
        searcher.release()
        return count

    def keep_only(self, node: int) -> None:
        """Make a node the whole filter, and empty the bag."""
        check(lib.tfidf_planner_write(self._planner, node, False))

    def explain(
        self, place: tuple[int, int], terms: bytes | None = None
    ) -> tuple[float, dict[bytes, Share]]:
        """Return a row's score for the bag, or for some listed terms, and each one's share."""
        plan = self._c
        if terms is not None:
            count = terms.count(KEY_END)
            listed, ones = ffi.from_buffer(terms + PADDING), ffi.new("double[]", [1] * 2 * count)
            plan = ffi.new("tfidf_plan *", [listed, len(terms), _NULL, ones, count])
        shares, score = ffi.new("tfidf_share[]", plan.scoring), ffi.new("double *")
        searcher = Searcher.take()
        check(lib.tfidf_plan_explain(searcher.c, self.scorer.c, plan, *place, shares, score))
        searcher.release()
        keys = zip(ffi.unpack(plan.keys, plan.size).split(KEY_END), shares, strict=False)
        return score[0], {key: (its.count, its.tf, its.df, its.idf, its.share) for key, its in keys}
