import gc
import os
import re
from functools import cache
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

import fairnotes as fn
from fairnotes._base.garbage import lasting_objects

os.environ["TQDM_DISABLE"] = "1"
settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=40,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

TIERS = {  # every test in these files gets this marker; pyproject.toml says what each means
    "test_calibration": "slow",
    "test_cluster": "slow",
    "test_labs": "slow",
    "test_install": "install",
    "test_report_on_files": "slow",
    "test_report_pages": "slow",
    "test_rebuilds": "slow",
    "test_memory": "slow",
    "test_site": "site",
}
LONG = [  # patterns of the tests that only `--long` runs, beside those that are marked so
    # Further cases of simulations. Each interval and each test keeps one in every run.
    r"test_calibration\.py::test_(false_alarms.*Bank|the_papers|each_test|findings)",
    r"test_effect\.py::test_(false_alarms_are_rare_where|only_the_group_with_an_effect)",
    r"test_a_sharp_blind_model.*\[sizes1",
    r"test_weights\.py::test_the_intervals_hold_the_truth\[Eight",
    r"false_claims_in_any_world\[(?!no gap, a group|three of 50|ties|weights|refused)",
    r"test_the_price_is_the_true_one\[(?!poor clue|three of 50)",
    # Labs and examples that compare policies or build a report, which other tests do too.
    r"test_(labs|released|released_0_2)\.py::.*\[(4_decide|6_report)",
    r"test_released_0_3\.py::test_a_released_solution_(runs|gets_full_points\[[1-6])",
    r"test_released_0_3\.py::test_copies_of_the_released_templates.*\[loans-differences",
    r"test_released_0_3\.py::test_the_(readmes_program|manuals_program_on_a_users_own_data)",
    r"test_released\.py::(.*\[5_represent|test_building_into_a_released_report)",
    r"test_grading_survives_warnings|test_neither_a_checks_name|test_labs_that_share_a_checks",
    r"has_an_example_that_runs.*\.(build_report|Analysis|Policies|Price|explore_gap)\]",
    r"has_an_example_that_runs.*\.plot_(moves|policies|price)\]",
    r"in_an_empty_folder\[(costs|differences|hide|models)\]",
    r"test_install\.py::test_(the_readmes_example|a_report)",
    # Further whole analyses and builds.
    r"test_a_system_is_the_start.*\[(both|decisions)\]|test_analyse_gives_the_reports_answer",
    r"test_hiding_uses_the_weights_in_its_row|test_every_step_that_has_a_reference",
    r"test_a_survey_whose_weights_reverse|test_a_build_without_pages_keeps",
    r"test_a_deadly_task|test_a_tiny_protocol",
]
NOT_QUICK = ["slow", "site", "browser", "install"]


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help=f"leave out {', '.join(NOT_QUICK)}")
    parser.addoption("--long", action="store_true", help="also run the tests marked long")


def pytest_configure(config):
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the workers already fill the cores


@pytest.hookimpl(tryfirst=True)  # so that -m sees these markers
def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.path.stem in TIERS:
            item.add_marker(TIERS[item.path.stem])
        if any(re.search(pattern, item.nodeid) for pattern in LONG):
            item.add_marker("long")
        if "chromium" in [*item.function.__code__.co_names, *item.fixturenames]:
            item.add_marker("browser")
    tiers = []
    if config.getoption("quick"):
        tiers += NOT_QUICK
    if not config.getoption("long"):
        tiers.append("long")
    left_out = {item for item in items if any(map(item.get_closest_marker, tiers))}
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """The libraries and the tests stay to the end, so the garbage collector can leave them be."""
    gc.set_threshold(5000)  # as in a report's kernels
    with lasting_objects():
        return (yield)


@pytest.fixture(scope="session")
def load():
    return cache(fn.load_dataset)


@pytest.fixture(scope="module")
def short_frontier():
    """For tests of `compare_policies` that never read its frontier, a third of its work."""
    with patch("fairnotes.studies._policies._N_GOALS", 2):
        yield


@pytest.fixture
def loans():
    """A clean table of 100 made-up applicants."""
    rng = np.random.default_rng(0)
    income = rng.normal(30_000, 9_000, 100).round(2)
    return pd.DataFrame(
        {
            "sex": rng.choice(["male", "female"], 100),
            "age": rng.integers(19, 70, 100),
            "income": income,
            "city": rng.choice(["Köln", "New York", "Zürich"], 100),
            "zip": rng.choice(["01234", "10001", "02115"], 100),
            "cover": rng.choice(["None", "car", None], 100),
            "approved": np.where(income + rng.normal(0, 9_000, 100) > 30_000, "yes", "no"),
        }
    )


@pytest.fixture
def fig2():
    return fn.make_example("distribution", random_state=0)


@pytest.fixture
def people():
    """A clean table of 300 made-up people, whose outcome depends on `a`."""
    rng = np.random.default_rng(0)
    a = rng.normal(size=300).round(3)
    return pd.DataFrame(
        {
            "a": a,
            "b": rng.normal(50, 10, 300).round(2),
            "job": rng.choice(["cook", "nurse", "pilot"], 300),
            "sex": rng.choice(["f", "m"], 300),
            "y": (a + rng.normal(size=300) > 0).astype(int),
        }
    )
