"""Which segments to merge, and merging them. Only neighbours merge, which keeps the order."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Pipeline
from tfidf_c._base import threads
from tfidf_c._counts.counting import count
from tfidf_c._native.segment import HELD_SECTIONS, ROWS_ONLY, TERMS, WORDS, DictionaryWriter
from tfidf_c._native.strings import Strings, Table
from tfidf_c._search.metadata import SegmentMetadata
from tfidf_c._search.segments.ids import Ids
from tfidf_c._search.segments.segment import Segment, views_of
from tfidf_c._search.segments.writing import SegmentWriter, narrowed
from tfidf_c._search.store.blobs import Appender
from tfidf_c._weighting import formula

# No merge makes a segment larger than this, which bounds the memory and the time of any change.
LARGEST_SEGMENT = 224 * 2**20
# Each segment is kept this many times as large as all later ones together. A larger ratio leaves a
# search fewer segments to visit, and rewrites each document more often.
MERGE_RATIO = 4
_LEAST_LIVE = 0.7  # a segment with a smaller live share is rewritten
_RANGE_BYTES = 2**20  # of a merged dictionary and its data, for one task

Place = Callable[[int], Appender | None]  # where a segment of about that size goes; None: memory


def tidied(segments: Sequence[Segment], place: Place) -> tuple[Segment, ...]:
    """Merge the segments that have piled up, and rewrite those that have lost many rows."""
    groups: list[list[Segment]] = []  # the newest first; each becomes one segment
    piled = later = 0  # how many of the groups the next segment may join, and their size
    for segment in reversed(segments):
        size = segment.size
        if size + later > LARGEST_SEGMENT:
            piled = later = 0
        if piled and size <= MERGE_RATIO * later:
            groups[-piled:] = [[segment, *chain.from_iterable(reversed(groups[-piled:]))]]
            piled = 0
        else:
            groups.append([segment])
        piled, later = piled + 1, later + size
    return tuple(
        first if not rest and first.live_share >= _LEAST_LIVE else merged([first, *rest], place)
        for first, *rest in reversed(groups)
    )


def purged(segments: Sequence[Segment], place: Place, pipeline: Pipeline) -> tuple[Segment, ...]:
    """Return as few segments as may be, with no trace of deleted documents."""
    groups: list[list[Segment]] = []
    for segment in segments:
        if not groups or segment.size + sum(each.size for each in groups[-1]) > LARGEST_SEGMENT:
            groups.append([])
        groups[-1].append(segment)
    return tuple(
        first
        if not (rest or first.live or first.stale_words)
        else merged([first, *rest], place, purging=pipeline)
        for first, *rest in groups
    )


def merged(
    sources: Sequence[Segment],
    place: Place,
    ids: Ids | None = None,
    metadata: SegmentMetadata | None = None,
    purging: Pipeline | None = None,
) -> Segment:
    """Return one segment of the live documents, with other ids or metadata if given."""
    settings = sources[0].settings
    size = sum(each.size for each in sources) + (metadata.frames.blob.size if metadata else 0)
    out = SegmentWriter(settings, sources[0].cache, place(size))
    masks = [each.mask for each in sources]
    sizes = np.concatenate([each.sizes() for each in sources])
    dropped = _merge_postings(out, sources, sizes[:, 0])
    stale = False
    if settings.analyzer.stemmer:
        # Dropping the words of dropped terms is all that can be done without the texts.
        is_enough = settings.stems_are_terms and not settings.store_text
        stale = not is_enough and any(each.live or each.stale_words for each in sources)
        if not (stale and purging):
            _merge_words(out, sources, dropped)
        elif settings.store_text:
            out.words(*_words_in_texts(sources, purging))
    out.sizes(sizes)
    with out.frames("texts") as frames:
        for source, mask in zip(sources, masks, strict=True):
            if source.texts:
                frames.copy_strings(source.texts, mask)
    if ids is None:
        lists = list(map(Segment.ids, sources, masks))
        ids = Strings.joined(lists) if sources[0].names else np.concatenate(lists)
    out.ids(ids)
    with out.metadata() as writer:
        if metadata:
            writer.copy(metadata, None, alone=True)
        elif any(each.metadata.chunks for each in sources):
            for source, mask in zip(sources, masks, strict=True):
                writer.copy(source.metadata, mask, alone=False)
    return out.finish(stale and not purging)


def _merge_postings(
    out: SegmentWriter, sources: Sequence[Segment], lengths: NDArray[np.uint32]
) -> Table:
    views = views_of(sources)
    new_rows, bounds = views.new_rows(), _bounds(sources, TERMS)
    mean_length = int(lengths.sum(dtype=np.uint64)) / len(lengths)
    ranking = formula(out.settings.weighting), narrowed(lengths), mean_length

    def fill(writer: DictionaryWriter, number: int) -> None:
        writer.rank_by(*ranking)
        writer.merge_postings(views, bounds, number, new_rows)

    return _merge_ranges(out, TERMS, len(bounds), fill)


def _merge_words(out: SegmentWriter, sources: Sequence[Segment], dropped: Table) -> None:
    views, bounds = views_of(sources), _bounds(sources, WORDS)
    _merge_ranges(
        out,
        WORDS,
        len(bounds),
        lambda writer, number: writer.merge_words(views, bounds, number, dropped),
    )


def _merge_ranges(
    out: SegmentWriter, kind: int, ranges: int, fill: Callable[[DictionaryWriter, int], None]
) -> Table:
    """Write a dictionary, on all threads, and return the terms that no live row has."""
    layout, dropped = out.settings.layout if kind == TERMS else ROWS_ONLY, Table()

    def merge(number: int) -> list[DictionaryWriter]:
        writer = DictionaryWriter(layout)
        fill(writer, number)
        return [writer]

    def write(result: list[DictionaryWriter]) -> None:
        if terms := out.add_range(result.pop()):  # or the pool would hold it to the end
            dropped.add(terms)

    threads.run(merge, range(ranges), write)
    out.end_dictionary(HELD_SECTIONS[kind])
    return dropped


_ONE_RANGE = Strings.of([""])


def _bounds(sources: Sequence[Segment], kind: int) -> Strings:
    """Return the first key of each range, such that the ranges are about equal work."""
    if sum(each.blob.size for each in sources) <= _RANGE_BYTES:
        return _ONE_RANGE
    keys = Strings.joined([_ONE_RANGE, *(each.view.first_keys(kind) for each in sources)])
    sizes = [np.diff(each.view.blocks(kind)[:, 1:].sum(axis=1)) for each in sources]
    order = keys.order()
    ranges = np.concatenate([np.zeros(1, np.uint64), *sizes])[order].cumsum() // _RANGE_BYTES
    return keys.take(np.append(order[0], order[1:][ranges[1:] != ranges[:-1]]))


def _words_in_texts(sources: Sequence[Segment], pipeline: Pipeline) -> tuple[Strings, Strings]:
    texts = chain.from_iterable(each.texts.chosen(each.mask) for each in sources if each.texts)
    if sources[0].settings.fields:
        texts = chain.from_iterable(map(dict.values, texts))
    stems = count(texts, pipeline, rows=False, stems=True).vocabulary.stems
    return stems.pairs if stems.lists else (Strings.of([]), Strings.of([]))
