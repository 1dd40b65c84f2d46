"""What a notebook needs: tables, frames, pictures, progress and Ctrl-C."""

import gc
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import EXAMPLES, Barrier

import conclave


def test_a_sweep_gives_rows_a_frame_verdicts_and_a_plot() -> None:
    study = conclave.sweep(Barrier, n=range(2, 6), b="n,2n", scheduler=["worst", "uniform"], runs=20)
    frame = study.to_pandas()
    worst = frame[frame.scheduler == "worst"]
    assert len(worst) == 8 and (worst.upper == 2 * worst.b + 2).all()
    assert study.check("worst == 2b + 2") and study.check("worst <= 2b + 1").holds is False
    assert "<svg" in str(study.plot(x="n", y="worst")._repr_svg_())
    folder = study.folder
    del study
    gc.collect()
    assert not folder.exists()


def test_a_result_shows_as_a_table_in_which_text_stays_text() -> None:
    marked = conclave.always(lambda *_: False)
    verdicts = conclave.verify(type("Odd", (Barrier,), {"<b>": marked}), n=2)
    assert not verdicts and "&lt;b&gt;" in verdicts._repr_html_() and "<b>" not in verdicts._repr_html_()
    assert "<td>3,002</td>" in conclave.worst(Barrier, n=4, b=1500)._repr_html_()


def test_a_run_is_drawn_and_listed(tmp_path: Path) -> None:
    found = conclave.worst(Barrier, n=3, b=4, witness=tmp_path / "run.witness")
    assert "<svg" in str(found.diagram()._repr_svg_())
    assert len(conclave.replay(tmp_path / "run.witness", Barrier, steps=True)) == found.upper


def test_pandas_is_optional(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        conclave.worst(Barrier, n=2, b=2).to_pandas()


SCRIPT = """
import threading, conclave
from barrier import Barrier

class Stuck(Barrier):
    def visit(self, local, arrived, step):
        while True:
            pass

try:
    conclave.{call}
except KeyboardInterrupt:
    for thread in threading.enumerate():
        if thread.name == "conclave":
            thread.join()
    print(conclave.worst(Barrier, n=2, b=2).upper)
"""


@pytest.mark.parametrize(
    "call",
    [
        "sample(Barrier, n=1000, runs=10**8)",
        "expect('shared-coin', n=30, scheduler='adversary')",
        "verify('cheat-resistant', n=7, max_states=10**12)",
        "sweep('cheat-resistant', n=range(60, 200))",
        "expect(Stuck, n=3)",
    ],
)
def test_a_long_job_shows_progress_and_ctrl_c_ends_it(call: str) -> None:
    words = [sys.executable, "-B", "-c", SCRIPT.format(call=call)]
    with subprocess.Popen(
        words, cwd=EXAMPLES, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as child:
        try:
            assert child.stderr is not None and child.stderr.readline().startswith("working, ")
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "6\n"
        finally:
            child.kill()
