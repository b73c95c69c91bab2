"""Memory, by what NumPy allocates. Times are in `benchmarks/`."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from joblib import effective_n_jobs
from threadpoolctl import threadpool_info

import fairnotes as fn
from fairnotes._base.workers import run_all
from fairnotes.data._admission import admit
from fairnotes.encoding import EncodedRows, encode


def peak(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def bits(n, d):
    X = (np.random.default_rng(0).uniform(size=(n, d)) < 0.4).astype(np.float32)
    return pd.DataFrame(X).add_prefix("x").assign(s=np.arange(n) % 2), X[:, 0]


@pytest.mark.xfail(
    pd.__version__.startswith("2."), reason="pandas 2 copies tables", strict=True
)
@pytest.mark.filterwarnings("ignore:LFRClassifier")
@pytest.mark.parametrize("discrete", [False, True])
def test_lfr_needs_less_than_two_more_copies_of_a_table_of_bits(discrete):
    X, y = bits(20_000, 1000)
    model = fn.LFRClassifier(sensitive="s", max_iter=2, discrete=discrete, random_state=0)
    assert peak(lambda: model.fit(X, y)) < 2 * 4 * X.size


@pytest.mark.parametrize("name", ["n2", "consistency", "energy_test", "n2_test", "ks_test"])
def test_nothing_holds_a_value_for_each_pair_of_rows(name):
    X, y = bits(20_000, 20)
    options = {"sensitive": "s", "random_state": 0} if "test" in name else {}
    assert peak(lambda: getattr(fn, name)(X, y, **options)) < len(X) ** 2 / 2


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_task_gets_one_thread_and_no_workers_of_its_own(n_jobs):
    def share():
        return {pool["num_threads"] for pool in threadpool_info()}, effective_n_jobs(-1)

    assert run_all(share, [(), ()], n_jobs=n_jobs, label="") == [({1}, 1)] * 2


@pytest.mark.parametrize("name", ["energy_test", "n2_test"])
def test_a_test_that_samples_encodes_only_its_sample(name):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"job": pd.Categorical(rng.integers(200, size=100_000))})
    X, y = X.assign(x=rng.normal(size=len(X)), s=X.index % 2), rng.integers(2, size=len(X))
    assert peak(lambda: getattr(fn, name)(X, y, sensitive="s", random_state=0)) < 8 * 200 * len(
        X
    )
    rows = rng.permutation(12_000)[:50]
    assert np.array_equal(EncodedRows(X[:12_000])[rows], encode(X[:12_000])[rows])


def test_a_small_csv_file_is_read_in_a_few_megabytes(people, tmp_path):
    """In a new interpreter, since chardet keeps its 23 MB of languages once it has loaded them."""
    people.to_csv(tmp_path / "people.csv", index=False)
    code = """
import tracemalloc
from fairnotes import read_table
tracemalloc.start()
read_table("people.csv", target="y", sensitive="sex")
print(tracemalloc.get_traced_memory()[1])
"""
    assert int(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)) < 10e6


def test_the_people_of_an_audit_share_one_copy_of_each_groups_name(people):
    data = fn.read_table(people, decisions="y", sensitive=["sex", "job"])
    jobs = admit(data).by_column["job"].X["job"]
    assert jobs.tolist() == people["job"].tolist()
    assert len({id(name) for name in jobs.to_numpy()}) == 3
