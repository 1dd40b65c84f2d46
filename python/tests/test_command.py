"""The `conclave` command on Python files."""

import os
import re
import shlex
from pathlib import Path

import pytest
from conftest import EXAMPLES, command, rows

BARRIER = (EXAMPLES / "barrier.py").read_text()
ANOTHER = "\nclass HTTPGate2(Barrier):\n    pass\n"


def test_a_file_is_a_protocol_and_its_printing_stays_off_the_rows(tmp_path: Path) -> None:
    file = tmp_path / "my barrier.py"
    file.write_text(
        "\ufeff" + BARRIER + "print('hello')\nassert conclave.worst(Barrier, 3, 3).exact\n", newline="\r\n"
    )
    (row,) = rows("worst", file, "-n", 4, "-b", 6)
    assert (row["protocol"], row["upper"], row["exact"]) == ("barrier", 14, True)


def test_a_file_of_several_protocols_needs_a_name(tmp_path: Path) -> None:
    file = tmp_path / "two.py"
    file.write_text(BARRIER + ANOTHER)
    assert "two.py:Barrier" in command("expect", file, "-n", 3, status=2).stderr
    assert "Barrier, HTTPGate2" in command("expect", f"{file}:Gate", "-n", 3, status=2).stderr
    assert rows("expect", f"{file}:HTTPGate2", "-n", 3)[0]["protocol"] == "http-gate2"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "cannot read"),
        ("", "holds no protocol"),
        ("def (", "SyntaxError"),
        ("raise SystemExit", "as it was loaded"),
    ],
)
def test_a_bad_file(tmp_path: Path, text: str | None, words: str) -> None:
    if text is not None:
        (tmp_path / "bad.py").write_text(text)
    assert words in command("verify", tmp_path / "bad.py", "-n", 3, status=2).stderr


def test_an_exception_is_a_violation_with_its_traceback_and_run(tmp_path: Path) -> None:
    file = tmp_path / "faulty.py"
    file.write_text(BARRIER.replace("arrived + 1", "[1, 2][arrived]"))
    for words in [("worst", "-b", 3), ("expect",), ("sample",), ("verify",)]:
        done = command(*words, file, "-n", 3, status=1)
        assert all(part in done.stdout + done.stderr for part in ["faulty.py", "IndexError", "the run: "]), (
            done
        )


@pytest.mark.parametrize(
    "words",
    [("worst", "barrier.py", "-b", 5), ("worst", "chang_roberts.py"), ("worst", "two_switch.py", "-b", 4)],
)
def test_a_witness_replays_when_given_the_file(tmp_path: Path, words: tuple[object, ...]) -> None:
    witness, picture = tmp_path / "run.witness", tmp_path / "run.svg"
    command(*words, "-n", 4, "--witness", witness, cwd=EXAMPLES)
    assert rows("replay", witness, words[1], "--diagram", picture, cwd=EXAMPLES)[0]["finished"] is True
    assert rows("replay", witness, "--protocol", words[1], "--steps", cwd=EXAMPLES)[0]["step"] == 1
    assert "<svg" in picture.read_text()


def test_no_witness_or_study_runs_a_file_that_it_names(tmp_path: Path) -> None:
    (tmp_path / "barrier.py").write_text(BARRIER + "open('ran', 'w').close()\n")
    command("worst", "barrier.py", "-n", 3, "-b", 3, "--witness", "run.witness", cwd=tmp_path)
    command(
        "sweep",
        "--protocol",
        "barrier.py",
        "-n",
        "2..3",
        "--scheduler",
        "worst",
        "--out",
        "study",
        cwd=tmp_path,
    )
    (tmp_path / "ran").unlink()
    assert "FILE.py" in command("replay", "run.witness", status=2, cwd=tmp_path).stderr
    witness = tmp_path / "run.witness"
    witness.write_text(witness.read_text().replace("barrier", "barrier.py"))
    command("replay", witness, status=2, cwd=tmp_path)
    (tmp_path / "named.toml").write_text('protocol = "barrier.py"\nn = 3\n')
    assert "--protocol" in command("sweep", "named.toml", "--out", "other", status=2, cwd=tmp_path).stderr
    command("check", "study", "--claim", "worst == 2b + 2", cwd=tmp_path)
    command("report", "study", "--out", "study", cwd=tmp_path)
    assert not (tmp_path / "ran").exists()
    command("sweep", "named.toml", "--protocol", "barrier.py", "--out", "other", cwd=tmp_path)


def test_a_study_has_the_same_bytes_whatever_the_hash_seed_and_threads(tmp_path: Path) -> None:
    file = tmp_path / "sets.py"
    file.write_text(
        BARRIER.replace('return "outside"', 'return start.choose({"outside", "waiting", "x"}) and "outside"')
    )

    def sweep(grid: str, out: str, seed: int) -> bytes:
        words = [
            "--protocol",
            f"{file},{EXAMPLES / 'majority.py'}",
            "-n",
            grid,
            "--runs",
            50,
            "--threads",
            seed,
        ]
        command("sweep", *words, "--out", tmp_path / out, env={**os.environ, "PYTHONHASHSEED": str(seed)})
        return (tmp_path / out / "results.csv").read_bytes()

    sweep("3", "resumed", 1)
    assert sweep("3..4", "resumed", 2) == sweep("3..4", "whole", 3)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_commands_in_the_docs(tmp_path: Path, page: str) -> None:
    (tmp_path / "examples").symlink_to(EXAMPLES)
    lines = re.findall(r"^(?:\$ )?conclave (.*\.py.*)", (EXAMPLES.parent / page).read_text(), re.MULTILINE)
    assert lines
    for line in lines:
        command(*shlex.split(line, comments=True), cwd=tmp_path)
