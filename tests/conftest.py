import os
from functools import cache

import pytest
from hypothesis import HealthCheck, settings

import fairnotes as fn

os.environ["TQDM_DISABLE"] = "1"
settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=40,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def load():
    return cache(fn.load_dataset)


@pytest.fixture
def fig2():
    return fn.make_example("distribution", random_state=0)
