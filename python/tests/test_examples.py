"""Each example gives its published values."""

import nbclient
import nbformat
import pytest
from conftest import EXAMPLES, Barrier, example
from pytest import approx

import conclave


def harmonic(n: int) -> float:
    return sum(1 / k for k in range(1, n + 1))


def test_the_barrier() -> None:
    found = conclave.worst(Barrier, n=1000, b=1500)
    assert (found.protocol, found.lower, found.upper, found.exact) == ("barrier", 3002, 3002, True)
    assert conclave.expect(Barrier, n=4).mean == approx(50 / 3)
    assert conclave.verify(Barrier, n=1000).holds is True


@pytest.mark.parametrize("n", [2, 3, 4, 100])
def test_the_light_bulb(n: int) -> None:
    bulb = example("light_bulb", "LightBulb")
    assert conclave.expect(bulb, n=n).mean == approx(n * n - n + n * harmonic(n - 1))
    assert conclave.verify(bulb, n=n)


def test_the_ticket_lock() -> None:
    lock = example("ticket_lock", "TicketLock")
    assert {row.property: row.holds for row in conclave.verify(lock, n=8)}["mutual_exclusion"] is True
    assert conclave.expect(lock, n=8, measure="writes").mean == approx(2 * 8)
    assert conclave.worst(lock, n=8, moves=True).upper == 3 * 8
    assert conclave.worst(lock, n=100, b="2n").exact


@pytest.mark.parametrize(
    ("n", "measure", "scheduler", "value"),
    [
        (2, "moves", "adversary", 75),
        (3, "moves", "ally", 108),
        (2, "steps", "uniform", 65.09467099),
        (3, "split", "adversary", 0.2290920681),
    ],
)
def test_the_shared_coin(n: int, measure: str, scheduler: str, value: float) -> None:
    coin = example("shared_coin", "SharedCoin")
    assert conclave.expect(coin, n=n, measure=measure, scheduler=scheduler).mean == approx(value)


def test_a_parameter_reaches_the_class_and_the_built_in_alike() -> None:
    ours, theirs = (
        conclave.expect(coin, n=2, k=4) for coin in (example("shared_coin", "SharedCoin"), "shared-coin")
    )
    assert (ours.set, ours.mean) == ("k=4", approx(theirs.mean))
    assert ours.mean > 3 * 65


@pytest.mark.parametrize("n", [3, 5, 6])
def test_chang_and_roberts(n: int) -> None:
    ring = example("chang_roberts", "ChangRoberts")
    assert conclave.worst(ring, n=n).upper == n * (n + 1) // 2 + n
    assert conclave.expect(ring, n=n).mean == approx(n * harmonic(n) + n)
    assert conclave.verify(ring, n=min(n, 4))


def test_the_majority() -> None:
    majority = example("majority", "Majority")
    assert conclave.expect(majority, n=5, measure="majority_wins").mean == approx(11 / 16)
    assert conclave.expect(majority, n=50, lead=3).mean == approx(571.7135728)
    sampled = conclave.sample(majority, n=50, lead=3, runs=2000, confidence="99.9%")
    assert sampled.ci_low < 571.7135728 < sampled.ci_high


def test_two_switch() -> None:
    election = example("two_switch", "TwoSwitch")
    found = conclave.worst(election, n=115, b=115)
    assert (found.exact, found.switches * found.upper) == (True, 3_674_866)
    assert conclave.expect(election, n=6).mean == approx(conclave.expect("two-switch", n=6).mean)
    assert conclave.verify(election, n=3)


def test_the_notebook_runs_to_a_checked_bound_and_a_plot() -> None:
    notebook = nbformat.read(EXAMPLES / "tour.ipynb", as_version=4)  # type: ignore[no-untyped-call]

    def shown() -> list[list[str]]:
        outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
        return [sorted(output["data"]) for output in outputs if "data" in output]

    stored = shown()
    nbclient.NotebookClient(notebook).execute()
    assert shown() == stored
    assert ["image/svg+xml", "text/plain"] in stored and ["text/html", "text/plain"] in stored
