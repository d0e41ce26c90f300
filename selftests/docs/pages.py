# SPDX-License-Identifier: MIT
"""A Markdown page, as the things in it that can be checked."""

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token


class Fault(Exception):
    """What is wrong with a block, a link or a piece of inline code."""


@dataclass
class Block:
    line: int
    language: str  # empty for an indented block, or a bare fence
    marks: dict[str, str]
    text: str
    given: str = ""
    then: str = ""


@dataclass
class Span:
    """Inline code, a link, or a link whose text is code."""

    line: int
    code: str = ""
    target: str = ""


@dataclass
class Page:
    path: Path
    blocks: list[Block] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    anchors: set[str] = field(default_factory=set)


def comment(tokens: list[Token], keyword: str) -> str:
    """The text of `<!-- KEYWORD: ... -->`, if that is the one token."""
    for token in tokens:
        match = re.fullmatch(rf"<!-- {keyword}:(.*)-->\s*", token.content, re.DOTALL)
        if token.type == "html_block" and match:
            return match[1].strip()
    return ""


def spans_of(inline: Token, line: int) -> list[Span]:
    spans: list[Span] = []
    previous = ""

    for child in inline.children or []:
        if child.type in ("link_open", "image"):
            spans.append(Span(line, target=str(child.attrGet("href") or child.attrGet("src"))))
        elif child.type == "code_inline" and previous == "link_open":
            spans[-1].code = child.content
        elif child.type == "code_inline":
            spans.append(Span(line, code=child.content))
        elif child.type == "softbreak":
            line += 1
        previous = child.type
    return spans


def anchor_of(heading: str, taken: set[str]) -> str:
    """As GitHub and GitLab make it."""
    base = anchor = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
    repeats = 0

    while anchor in taken:
        repeats += 1
        anchor = f"{base}-{repeats}"
    return anchor


@cache
def read_page(path: Path) -> Page:
    tokens = MarkdownIt("commonmark").enable("table").parse(path.read_text(encoding="utf-8"))
    page = Page(path)
    line = 1

    for i, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else line
        if token.type in ("fence", "code_block"):
            language, *words = token.info.split() or [""]
            marks = dict(word.partition("=")[::2] for word in words)
            given = comment(tokens[i - 1 : i], "given")
            then = comment(tokens[i + 1 : i + 2], "then")
            page.blocks.append(Block(line, language, marks, token.content, given, then))
        elif token.type == "heading_open":
            words = [child.content for child in tokens[i + 1].children or []]
            page.anchors.add(anchor_of("".join(words), page.anchors))
        elif token.type == "inline":
            page.spans += spans_of(token, line)
    return page
