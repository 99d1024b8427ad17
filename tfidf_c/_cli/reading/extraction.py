"""The text of a whole file: plain text, PDF, docx or HTML."""

from __future__ import annotations

import io
import os
import re
import signal
import threading
from collections.abc import Generator, Mapping
from functools import partial
from itertools import accumulate, chain
from typing import NamedTuple

import tfidf_c
from tfidf_c._cli.cells import encoded
from tfidf_c._cli.feedback import import_extra, read_by_library
from tfidf_c._cli.reading.files import InputFile, suffix_of
from tfidf_c._cli.reading.opening import (
    STANDARD_INPUT,
    check_archive,
    decoded,
    open_bytes,
    seekable,
)
from tfidf_c._cli.reading.settings import InputOptions

Spans = list[tuple[int, int]]

PAGE_BREAK = "\f"
POOLED_BYTES = 1 << 20  # less than this is extracted before other processes could start
BATCH_BYTES = 1 << 17  # go to a worker at a time: fewer messages, against a less even end

_NOT_TEXT = ["script", "style", "template", "noscript", "rt", "rp"]
_BLOCKS = (
    "address, article, aside, blockquote, caption, dd, details, div, dt, figcaption, footer, form, "
    "h1, h2, h3, h4, h5, h6, header, hr, legend, li, main, nav, p, pre, section, summary, table, "
    "title, tr"
)
# The parser's time grows with the square of the depth. These are what pages nest, and must close.
MOST_HTML_DEPTH = 20_000
_NESTING = (
    rb"(?i)<(/?)(?:article|aside|blockquote|center|details|div|dl|fieldset|figure|footer|header"
    rb"|main|menu|nav|ol|pre|section|span|ul)\b"
)
_SPACED = "br, button, label, option, td, th, text"
_MARKUP = r"(?is)<(script|style)\b.*?(</\1|\Z)[^>]*>?|<!--.*?(-->|\Z)|<[/!a-z][^<>]*>"
_NEW_PAGE = "lastRenderedPageBreak"  # where a page began when Word last laid the document out
_WORD_MARKS = {
    "p": "\n\n",
    "br": "\n",
    "cr": "\n",
    "tab": "\t",
    "noBreakHyphen": "-",
    _NEW_PAGE: PAGE_BREAK,
}

# A man page's comments, macros' names, and escapes for fonts and spacing. No line is lost.
_MANUAL_TITLE = r"(?m)^\.(TH|Dd) "
_ROFF = r"""(?m)^[.']\\".*|^\.[A-Za-z]{1,2}\b ?|\\f(\[\w*]|\(..|.)|\\[&%:,/|^]"""


class Text(NamedTuple):
    whole: str
    passages: Spans | None


def passages_of(text: str, words: int) -> Spans:
    return [(passage.start, passage.end) for passage in tfidf_c.passages(text, words)]


def extracted(
    files: Mapping[InputFile, int], settings: InputOptions
) -> Generator[Text | Exception]:
    """Yield each file's text, cut into passages of so many words unless that is 0, or else why it
    has none. Much work is shared among the cores."""
    from tfidf_c._base.threads import get_threads

    sizes = {file: _size(file) for file, words in files.items() if words or file.format != "text"}
    pooled = {file: size for file, size in sizes.items() if size}
    workers = min(get_threads(), len(pooled))
    if workers < 2 or sum(sizes.values()) < POOLED_BYTES:
        yield from (_attempt(file, words, settings) for file, words in files.items())
        return
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # PDFium cannot be shared by threads, and a forked process would hold the index's lock.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    file = next(iter(pooled))
    try:
        # By place: /dev/stdin, for one, means another file in a worker.
        texts = pool.map(
            partial(_attempt, settings=settings),
            [file._replace(path=file.place) for file in pooled],
            map(files.get, pooled),
            chunksize=1 + BATCH_BYTES * len(pooled) // sum(pooled.values()),
        )
        for file, words in files.items():
            yield next(texts) if file in pooled else _attempt(file, words, settings)
    except BrokenProcessPool:
        raise ValueError(
            f"reading {file.path}, or a file soon after it, crashed; --exclude leaves a file out"
        ) from None
    finally:
        for worker in multiprocessing.active_children():  # any that are busy are not needed
            worker.kill()
        pool.shutdown(cancel_futures=True)


def line_in_html(path: str, text: str, at: int) -> int | None:
    """Return the line of a page's source on which some of its text has the character ``at``."""
    import html

    with open_bytes(path) as file:
        source = file.read().decode(errors="replace")
    shown = html.unescape(re.sub(_MARKUP, lambda markup: "\n" * markup[0].count("\n"), source))
    before, after = (r"\W*".join(re.findall(r"\w+", part)) for part in (text[:at], text[at:]))
    found = re.search(rf"{before}\W*({after})" if before else f"({after})", shown)
    return shown.count("\n", 0, found.start(1)) + 1 if found and after else None


def _size(file: InputFile) -> int:
    is_file = file.place != STANDARD_INPUT and os.path.isfile(file.place)
    return os.path.getsize(file.place) if is_file else 0


def _start_worker() -> None:
    """Leave Ctrl-C to the command, and end when it does, however that is."""
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _attempt(file: InputFile, words: int, settings: InputOptions) -> Text | Exception:
    read = {"text": decoded, "pdf": _pdf, "docx": _docx, "html": _html}[file.format]
    try:
        with open_bytes(file.path) as stream:
            text = read(stream, settings)
    except (OSError, ValueError) as error:
        return error
    if suffix_of(file.path)[1:2].isdigit() and re.search(_MANUAL_TITLE, text):
        text = re.sub(_ROFF, "", text).replace("\\-", "-")
    return Text(text, passages_of(text, words) if words else None)


def _pdf(file: io.BufferedReader, settings: InputOptions) -> str:
    pdfium = import_extra("pypdfium2", "documents", "reading PDF")
    with read_by_library("PDF"):
        document = pdfium.PdfDocument(seekable(file))
        pages = []
        for page in document:
            pages.append(page.get_textpage().get_text_bounded().replace(PAGE_BREAK, " "))
            page.close()
        document.close()
    # PDFium puts U+0002 for a hyphen that breaks a word at the end of a line.
    text = PAGE_BREAK.join(pages).replace("\r\n", "\n").replace("\x02", "")
    if not text.strip():
        raise ValueError("it has no text, and may be scanned")
    return text


def _docx(file: io.BufferedReader, settings: InputOptions) -> str:
    docx = import_extra("docx", "documents", "reading docx")
    with read_by_library("docx"):
        check_archive(stream := seekable(file))
        document = docx.Document(stream)
        parts = [document.element] + [
            docx.oxml.parse_xml(link.target_part.blob)
            for link in document.part.rels.values()
            if link.reltype.endswith(("/footnotes", "/endnotes", "/header", "/footer"))
        ]
    pieces = []
    for part in parts:
        for repeat in list(part.iter("{*}Fallback", "{*}moveFrom")):
            repeat.clear()
        for row in part.iter("{*}tr"):  # each cell of a row that spans pages has the same breaks
            breaks = (list(cell.iter("{*}" + _NEW_PAGE)) for cell in row.iterfind("{*}tc"))
            for repeat in chain(*sorted(breaks, key=len, reverse=True)[1:]):
                repeat.getparent().remove(repeat)
        # Walking the XML also reaches tables, text boxes and tracked insertions.
        for element in part.iter("{*}t", *(f"{{*}}{name}" for name in _WORD_MARKS)):
            pieces.append(_WORD_MARKS.get(element.tag.rpartition("}")[2], element.text or ""))
    return "".join(pieces).strip(" \t\n")


def _html(file: io.BufferedReader, settings: InputOptions) -> str:
    parser = import_extra("selectolax.lexbor", "documents", "reading HTML").LexborHTMLParser
    declares = re.search(rb"(?i)<meta[^>]*charset", file.peek()[:1024])
    page = file.read() if declares else encoded(decoded(file, settings))
    if page.count(b"<") > MOST_HTML_DEPTH:
        depths = accumulate(-1 if closes else 1 for closes in re.findall(_NESTING, page))
        if max(depths, default=0) > MOST_HTML_DEPTH:
            raise ValueError(f"its elements are nested more than {MOST_HTML_DEPTH:,} deep")
    tree = parser(page, encoding=bool(declares))
    tree.strip_tags(_NOT_TEXT)
    for selector, gap in ((_BLOCKS, "\n\n"), (_SPACED, " ")):
        for element in tree.css(selector):
            element.insert_before(gap)
            element.insert_after(gap)
    return re.sub(r"\n[^\S\n]*\n\s*", "\n\n", tree.root.text()).strip()
