# SPDX-License-Identifier: MIT
"""Running, compiling and loading a page's blocks. docs/testing.md lists the marks."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import yaml

from pages import Block, Fault
from references import check_rioctl_calls

TIME_LIMIT = "240"
SHELLS = ("sh", "console")
MARKS = {"on", "cold", "status", "guest", "into", "file", "needs", "tested-by"}
# A command in the background or in a nested shell can fail without changing the status.
COMPLAINT = re.compile(r"^rioctl: (?!warning)|: not found$|command not found|No such file", re.MULTILINE)
# What builds, installs or loads is never run for want of a mark.
HEAVY = re.compile(
    r"(^|[;&|(]|-- )\s*(\w+=\S*\s+)*"
    r"(sudo|make|apt|apt-get|dpkg|dkms|modprobe|insmod|rmmod|systemctl|(\.ci|bench|scripts|selftests)/[\w/-]+)\s",
    re.MULTILINE,
)
REPORT = re.compile(r"Sanitizer|runtime error")
COMMAND = re.compile(r"^\s*(\$ |sudo |make |cc |(rioctl|riovcd) [^A-Z\[\n]*$)", re.MULTILINE)


def commands_of(block: Block) -> tuple[str, str]:
    """The block's commands, and the output that it shows."""
    if block.language != "console":
        return block.text, ""
    prompted = re.compile(r"^\$ ((?:.*\\\n)*.*\n)", re.MULTILINE)
    if not block.text.startswith("$ "):
        raise Fault("a console block starts with `$ `")
    return "".join(prompted.findall(block.text)), prompted.sub("", block.text)


def script_of(block: Block) -> str:
    """What to give bash. Only the block's own commands print to standard output."""
    commands = commands_of(block)[0]
    if block.language == "console":
        commands = f"set +e\n{{\n{commands}}} 2>&1\n"
    # A daemon never ends; the fabric stops it.
    wait = "" if "riovcd" in block.given + commands else "wait"
    return (
        f"set -e -o pipefail\n{{ :\n{block.given}\n}} >&2\n{commands}"
        f"status=$?\n{wait}\nset -e\n{{ :\n{block.then}\n}} >&2\nexit $status\n"
    )


def judge(block: Block, status: int, output: str, errors: str) -> None:
    wanted = int(block.marks.get("status", 0))
    shown = commands_of(block)[1]
    pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))

    if status != wanted:
        raise Fault(f"status {status}, not {wanted}:\n{output}{errors}")
    if REPORT.search(output + errors) or (not wanted and COMPLAINT.search(errors)):
        raise Fault(f"a command failed:\n{output}{errors}")
    if block.language == "console" and not re.fullmatch(pattern, " ".join(output.split())):
        raise Fault(f"it prints something else:\n{output}")


class Desk:
    """A scratch directory that looks like the checkout, built and installed."""

    def __init__(self, top: Path, path: Path) -> None:
        build = Path(shutil.which("rioctl") or "rioctl").resolve().parent.parent
        sanitize = "-fsanitize=address,undefined" if build.name == "asan" else ""

        self.top = top
        self.path = path
        for entry in top.iterdir():
            if entry.name != "build" and not entry.name.startswith("."):
                (path / entry.name).symlink_to(entry)
        (path / "build").symlink_to(build)
        (path / "riovc.pc").write_text(
            "Name: riovc\nDescription: the library under test\nVersion: 0\n"
            f"Cflags: -I{top}/include -Wall -Wextra -Werror\n"
            f"Libs: {sanitize} -L{build}/lib -Wl,-rpath,{build}/lib -lriovc\n"
        )

    def run(self, *command: str, text: str = "") -> tuple[int, str, str]:
        # Files, since a pipe would wait for whatever the command leaves running.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            status = subprocess.run(
                ["timeout", "-k", "10", TIME_LIMIT, *command],
                cwd=self.path,
                # No fabric is there, so a block that names no plan cannot reach a real one.
                env=os.environ | {"PKG_CONFIG_PATH": str(self.path), "RIOVC_FABRIC": str(self.path / "no-fabric")},
                input=text.encode(),
                stdout=output,
                stderr=errors,
                check=False,
            ).returncode
            output.seek(0)
            errors.seek(0)
            return status, output.read().decode(errors="replace"), errors.read().decode(errors="replace")

    def require(self, *command: str, text: str) -> None:
        status, output, errors = self.run(*command, text=text)
        if status:
            raise Fault(f"{command[0]} refuses it:\n{output}{errors}")

    def run_shell(self, block: Block) -> None:
        if heavy := HEAVY.search(commands_of(block)[0]):
            raise Fault(f"{heavy[3]} is not run here, so the block needs a mark; see docs/testing.md")
        command = ["bash", "-c", script_of(block)]
        if "on" in block.marks:
            cold = ["--cold"] if "cold" in block.marks else []
            command = ["rioctl", "sim", "run", *cold, block.marks["on"], "--", *command]
        judge(block, *self.run(*command))

    def compile(self, block: Block) -> None:
        source = block.text
        if not re.search(r"\bmain\(", source):
            headers = ["errno.h", "stdio.h", *sorted(f"riovc/{h.name}" for h in self.top.glob("include/riovc/*.h"))]
            source = "".join(f"#include <{header}>\n" for header in headers)
            source += f"void fragment(void)\n{{\n{block.given}\n{block.text}}}\n"
        flags = shlex.split("-std=gnu11 -Wall -Wextra -Werror -Wno-unused -Wno-uninitialized -fsyntax-only")
        self.require("gcc", *flags, f"-I{self.top}/include", "-xc", "-", text=source)

    def load_plan(self, block: Block) -> None:
        plan = block.text
        if "into" in block.marks:
            try:
                whole = yaml.safe_load((self.path / block.marks["into"]).read_text(encoding="utf-8"))
                plan = yaml.safe_dump(whole | yaml.safe_load(plan))
            except (OSError, TypeError, yaml.YAMLError) as error:
                raise Fault(f"it does not go into {block.marks['into']}: {error}") from error
        self.require("rioctl", "fabric", "check", "--offline", "/dev/stdin", text=plan)

    def check_excuse(self, block: Block) -> None:
        if block.marks.get("needs", "root") not in ("root", "board"):
            raise Fault("a block can need `root` or a `board`")
        if "tested-by" in block.marks and not (self.top / block.marks["tested-by"]).is_file():
            raise Fault(f"there is no test {block.marks['tested-by']}")

    def check(self, block: Block) -> None:
        """A guest's block is only read here."""
        if unknown := set(block.marks) - MARKS:
            raise Fault(f"unknown mark {min(unknown)}")
        if "file" in block.marks:
            saved = self.path / Path(block.marks["file"]).name
            saved.unlink(missing_ok=True)
            saved.write_text(block.text, encoding="utf-8")

        if block.marks.keys() & {"needs", "tested-by", "guest"}:
            self.check_excuse(block)
            if block.language in SHELLS:
                self.require("bash", "-n", text=commands_of(block)[0])
                check_rioctl_calls(commands_of(block)[0])
        elif block.language in SHELLS:
            self.run_shell(block)
        elif block.language == "c":
            self.compile(block)
        elif block.language == "yaml":
            self.load_plan(block)
        elif block.language != "text":
            raise Fault("this block is not checked, and gives no reason; see docs/testing.md")
        elif COMMAND.search(block.text):
            raise Fault("this text looks like a command; see docs/testing.md")
        else:
            check_rioctl_calls("\n".join(re.findall(r"^rioctl .*", block.text, re.MULTILINE)))
