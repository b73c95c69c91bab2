"""A report that shows a comparison which the user has made, with an estimator of their own."""

import hashlib
from dataclasses import replace

import numpy as np

from .._base.frames import as_table, column_names
from ..data import Dataset
from ..studies._policies import compared
from ..studies._policy_results import Policies
from ..studies._policy_task import Task
from ._jobs import DEFAULTS, Job

GOAL = ["criterion", "max_gap", "min_ratio", "costs", "lottery"]


def _is_of(task: Task, data: Dataset) -> bool:
    """A comparison may have left the Dataset's own system aside, but not have had another."""
    if not task.table.reset_index(drop=True).equals(as_table(data.X).reset_index(drop=True)):
        return False
    weights = [
        np.ones(len(data.X)) if one is None else np.asarray(one)
        for one in (task.weights, data.weights)
    ]
    return (
        task.sensitive == column_names(data.sensitive)
        and np.array_equal(task.y, data.y)
        and np.allclose(*(one / one.mean() for one in weights))
        and task.goal.favourable == (data.favourable is not False)
        and (
            task.system is None
            or np.array_equal(np.asarray(task.existing), np.asarray(data.decisions))
        )
    )


def with_policies(job: Job, result: Policies) -> Job:
    """The job with that comparison, and with its goal, its cut-off and its estimator."""
    if getattr(result, "_task", None) is None:
        raise TypeError("policies must be what compare_policies has returned.")
    default = replace(job, **{key: DEFAULTS[key] for key in GOAL})
    if job.goal != default.goal:
        raise ValueError("The policies bring their own goal. Set it in compare_policies alone.")
    if job.estimator is not None:
        raise ValueError(
            "The policies bring their own estimator. Give it to compare_policies alone."
        )
    data = job.data
    if not _is_of(result._task, data):
        raise ValueError(
            "These policies were compared on other data: the table, its groups, its weights, its "
            "decisions or favourable differ. Give compare_policies and build_report one Dataset."
        )
    if job.admitted.data.y is None or len(job.admitted.data.X) < len(data.X):
        raise ValueError(
            "A report has to leave out some of these people, and the policies count them. Compare "
            "the policies on analyse(data).data, and build the report from that."
        )
    goal = {key: result.settings[key] for key in GOAL if key in result.settings}
    task = result._task
    if task.system is None and task.costs is None and data.scores is None:
        if job.threshold not in (None, task.threshold):
            raise ValueError(
                "The policies bring their own cut-off. Set it in compare_policies alone."
            )
        if task.threshold != 0.5:
            goal["threshold"] = task.threshold
    if result._chances is None:  # an earlier release pickled it, and the gate needs them
        result = compared(result._task, n_jobs=None)
    job = replace(job, policies=replace(result, _task=None), **goal)
    with_estimator = replace(job, estimator=task.estimator)
    try:
        with_estimator.check_estimator()
    except ValueError:  # the other pages then name the learner that they have instead
        return job
    return with_estimator


def digest(result: Policies) -> str:
    """A hash of all that a report shows of it."""
    tables = [result.summary, result.by_group, result.frontier, result.path]
    told = [repr(result.settings), *(one.to_csv() for one in tables if one is not None)]
    return hashlib.sha256(repr(told).encode()).hexdigest()
