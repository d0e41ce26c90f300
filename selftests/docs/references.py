# SPDX-License-Identifier: MIT
"""Whether what a page names exists: files, headings, tests, and rioctl's words."""

import re
import subprocess
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pages import Fault, Page, Span, read_page

# Other directories have namesakes in a kernel's tree, or under an install prefix.
SOURCE_PATH = re.compile(r"(bench|docs|examples|selftests|sim)/[a-z0-9_./-]*")
RIOCTL_CALL = re.compile(r"(?:^|[\s/(`'])rioctl +((?:(?! -- )[^|&;<>#'`)\n])*)", re.MULTILINE)
OPTION = re.compile(r"(?<![\w-])--?[a-zA-Z][\w-]*")


@cache
def help_of(*words: str) -> str:
    result = subprocess.run(["rioctl", *words, "--help"], capture_output=True, text=True, check=False)
    if result.returncode:
        raise Fault(f"there is no `rioctl {' '.join(words)}`")
    return result.stdout


def check_rioctl_calls(text: str) -> None:
    for call in RIOCTL_CALL.findall(text.replace("\\\n", " ")):
        rest = re.sub(r"(-n|--node|--plan) +\S+|-j\b|--json", "", call).split()
        command: list[str] = []

        for word in rest[:2]:
            if not re.fullmatch(r"[a-z][a-z-]*", word) or (command and "Verbs:" not in help_of(*command)):
                break
            command.append(word)
        if len(command) == 1 and "\n  show " in help_of(*command):
            command.append("show")
        known = OPTION.findall(help_of(*command))
        for option in OPTION.findall(call) if command else []:
            if option not in known:
                raise Fault(f"`rioctl {' '.join(command)}` has no option {option}")


def check_link(page: Page, span: Span) -> None:
    url = urlsplit(span.target)
    if url.scheme:
        return
    path = (page.path.parent / unquote(url.path)).resolve() if url.path else page.path
    if not path.exists():
        raise Fault(f"the link to {span.target} leads nowhere")
    if path.suffix == ".md":
        if url.fragment and unquote(url.fragment) not in read_page(path).anchors:
            raise Fault(f"{path.name} has no heading #{url.fragment}")
    elif re.fullmatch(r"\w+", span.code) and span.code not in (path.name, path.stem):
        # Such as a case of a test.
        if not path.is_file() or not re.search(rf"\b{span.code}\b", path.read_text(encoding="utf-8")):
            raise Fault(f"{path.name} has no {span.code}")


def check_span(top: Path, page: Page, span: Span) -> None:
    if span.target:
        check_link(page, span)
    if SOURCE_PATH.fullmatch(span.code) and not (top / span.code).exists():
        raise Fault(f"there is no {span.code}")
    if span.code.startswith("rioctl "):
        check_rioctl_calls(span.code)


def check_listed(index: Page, page: Page) -> None:
    listed = {(index.path.parent / urlsplit(span.target).path).resolve() for span in index.spans}
    if page.path.parent == index.path.parent and page.path not in listed | {index.path}:
        raise Fault(f"{index.path.parent.name}/{index.path.name} does not list this page")
