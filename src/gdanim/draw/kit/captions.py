"""The text above and below the panels: title, readout and lines that change with time."""

from collections.abc import Callable, Sequence

from gdanim.draw.kit.page import BODY, SMALL, Page, Seek, wrap
from gdanim.moment import Moment

Field = tuple[str, Sequence[str]]  # a label, and its reading at each position


def add_header(page: Page, title: str, details: Sequence[str]) -> None:
    if title.strip():
        size = 24.0 if page.compact else 29.0
        size = max(
            0.7 * size,
            min(size, 0.98 * size * page.free.width / max(1, page.measure(title, size, bold=True))),
        )
        box = page.take_top(size * 1.35)
        page.write(box.left, box.top + size, title, size, room=box.width, bold=True)
    size = SMALL if page.compact else BODY
    for line in page.paragraph("  ·  ".join(details), size, page.free.width, "  ·  "):
        box = page.take_top(size * 1.35)
        page.write(box.left, box.top + size, line, size, page.theme.muted)
    page.take_top(6 if page.compact else 12)


def add_readout(page: Page, fields: Sequence[Field], position: Callable[[Moment], int]) -> Seek:
    for size in (BODY + 1, BODY, SMALL):
        starts = [page.measure(label, size - 1) + 8 for label, _ in fields]
        widths = [
            at + len(texts[0]) * page.advance(size) for at, (_, texts) in zip(starts, fields, strict=True)
        ]
        places = wrap(widths, page.free.width, 1.3 * size)
        if places[-1][0] == 0:
            break
    box = page.take_bottom((places[-1][0] + 1) * 1.45 * size + 8)
    live_texts = []
    for (label, _), start, (row, x) in zip(fields, starts, places, strict=True):
        y = box.top + 8 + size + row * 1.45 * size
        page.write(box.left + x, y, label, size - 1, page.theme.muted)
        live_texts.append(page.live_text(box.left + x + start, y, size))

    def seek(moment: Moment) -> None:
        index = position(moment)
        for live, (_, texts) in zip(live_texts, fields, strict=True):
            live.text = texts[index]

    return seek


def add_lines(
    page: Page,
    colours: Sequence[str],
    longest: int,
    lines: Callable[[Moment], Sequence[str]],
    headline: bool = False,
) -> Seek:
    """Changing lines of at most `longest` characters, as large as the page's width allows."""
    size = float(SMALL if page.compact else BODY) + (5 if headline else 0)
    while size > 6 and longest * page.advance(size) > page.free.width:
        size -= 0.5
    height = len(colours) * 1.4 * size + 6
    box = page.take_top(height).inset(top=-10) if headline else page.take_bottom(height)
    live_texts = [
        page.live_text(box.left, box.top + 6 + size + row * 1.4 * size, size, colour)
        for row, colour in enumerate(colours)
    ]

    def seek(moment: Moment) -> None:
        for live, line in zip(live_texts, lines(moment), strict=True):
            live.text = line

    return seek
