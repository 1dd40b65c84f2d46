"""The tests use the installed package, and the checkout's examples."""

import json
import runpy
import subprocess
import sys
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
COMMAND = Path(sys.executable).with_name("conclave")


def example(file: str, name: str) -> Any:
    return runpy.run_path(str(EXAMPLES / f"{file}.py"))[name]


def command(*words: object, status: int = 0, **options: Any) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(
        [COMMAND, *map(str, words)], check=False, capture_output=True, text=True, timeout=120, **options
    )
    assert done.returncode == status, done.stderr
    return done


def rows(*words: object, **options: Any) -> Any:
    return json.loads(command(*words, "--format", "json", **options).stdout)


Barrier = example("barrier", "Barrier")
