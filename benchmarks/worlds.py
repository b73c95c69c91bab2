"""Every headline claim, in made-up worlds whose true gap and true price are known.

python make.py worlds [RUNS] [WORLD...]
python make.py worlds lender [RUNS] [WORLD...]
"""

import sys
import warnings
from dataclasses import dataclass, replace
from functools import cache
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.special import expit

import fairnotes as fn
from fairnotes._base.errors import GoalWarning
from fairnotes._base.workers import run_all
from fairnotes.cutoffs import Goal, People, aware_rule, lowest_ratio, violation
from fairnotes.data._admission import admit
from fairnotes.findings import describe
from fairnotes.policies import cost_threshold, error_costs, price_margin
from fairnotes.studies._presets import PRESETS
from fairnotes.studies._steps import Inquiry
from fairnotes.thresholds import blind_rule, left_alone

ZERO = 0.002  # a true value this small counts as none: the truth is itself a sample


@dataclass(frozen=True)
class World:
    """Each group is on one of two sides, and groups on one side are alike in every way.

    The second side is lower by `shift` in a column that drives the outcome, and higher by
    `reveal` in one that does not. It gains `effect` on the scale of log-odds, whatever its columns.
    A system picks by the best score that does not see the group. With `system`, the policies
    start from it.
    """

    sizes: tuple = (1200, 800)
    sides: tuple = (0, 1)
    shift: float = 1.0
    reveal: float = 7.0
    effect: float = 0.0
    base: float = 0.0
    ties: bool = False
    weights: bool = False
    missing: str = ""
    system: bool = False

    def people(self, side, rng):
        a, b, proxy = rng.normal(size=(3, len(side))) + np.outer(
            [-self.shift, 0, self.reveal], side
        )
        share = np.dot(self.sizes, self.sides) / sum(self.sizes)
        odds = np.log(share / (1 - share)) - self.shift * (a + self.shift / 2)
        guess = expit(odds + self.reveal * (proxy - self.reveal / 2))
        decimals = 1 if self.weights else 9  # with weights, trees bin few values much faster
        a, b, proxy = np.round([a, b, proxy], decimals)
        if self.ties:
            a, b, proxy = np.sign(a), np.sign(b), np.sign(proxy - self.reveal / 2)
        lower, upper = (expit(self.base + 1.5 * a + b + gain) for gain in (0, self.effect))
        chance = np.where(side, upper, lower)
        table = pd.DataFrame({"a": a, "b": b, "proxy": proxy, "side": side, "chance": chance})
        table["guess"] = guess  # with ties, only `truth` has enough people to get this right
        table["score"] = lower + guess * (upper - lower)
        table["y"] = (rng.uniform(size=len(side)) < chance).astype(int)
        return table.assign(picked=(table["score"] > self.cutoff).astype(int))

    @property
    def cutoff(self):
        return 0.5 if self.base == 0 else 0.1

    def draw(self, seed):
        rng, group = np.random.default_rng(seed), np.repeat(range(len(self.sizes)), self.sizes)
        group = rng.permutation(group).repeat(3 if self.weights else 1)
        table = self.people(np.array(self.sides)[group], rng).assign(
            s=[f"g{one}" for one in group]
        )
        roles = {"target": "y", "sensitive": "s", "decisions": "picked", "scores": "score"}
        if (
            self.weights
        ):  # the survey reaches people with the outcome, and a high b, far more often
            reached = (0.15 + 0.25 * table["y"]) * np.where(table["b"] > 0, 2, 0.6)
            table = table.assign(w=1 / reached)[rng.uniform(size=len(table)) < reached]
            roles["weights"] = "w"
        lost = {
            "at random": rng.uniform(size=len(table)) < 0.3,
            "refused": table["picked"] == 0,
        }
        if self.missing:
            table["y"] = table["y"].mask(lost[self.missing] & (table.index % 25 > 0))
        table = table.drop(columns=["side", "chance", "guess"])
        with patch(
            "fairnotes.data._read_table.doubts_from", return_value=[]
        ):  # slow, and no claim
            return fn.read_table(table, **roles, favourable=True)


def population(world):
    """400,000 people: their table, and what an aware and a blind rule can truly know of them."""
    rng = np.random.default_rng(0)
    side = rng.choice(world.sides, 400_000, p=np.divide(world.sizes, sum(world.sizes)))
    table = world.people(side, rng)
    if world.ties:
        table["guess"] = table.groupby(["a", "b", "proxy"])["side"].transform("mean")
    chance, guess = (table[name].to_numpy() for name in ["chance", "guess"])
    guesses = np.column_stack([1 - guess, 1 - guess, guess, guess]) / 2
    people = People(chance, side, table["y"].to_numpy(), guesses)
    return table, people, replace(people, scores=table["score"].to_numpy())


@cache
def truth(world):
    """From the best rules that know people's true chances."""
    table, people, blind = population(world)
    chance, side, picked = people.scores, people.codes, table["picked"].to_numpy()
    goal = Goal(selection_rate=picked.mean() if world.system else None)
    rates = fn.group_rates(table["y"], picked, sensitive_features=side)
    gaps = (rates.max() - rates.min()) * (world.shift > 0)
    decided = [left_alone(one, goal).chances(one) for one in (people, blind)]
    if gaps["selection_rate"] > goal.max_gap:
        decided = (
            aware_rule(people, goal).chances(people),
            blind_rule(blind, goal).chances(blind),
        )
    price = np.mean((decided[0] - decided[1]) * (2 * chance - 1))
    return gaps.to_dict() | {"price": price, "base": chance.mean()}


def _steps(data, seed):
    """A function that gives a step's findings as a report has them; none if it cannot run."""
    inquiry = Inquiry(admit(data), PRESETS["quick"], {}, seed, None)

    def findings(name):
        try:
            found = inquiry.result(name)
        except fn.UnsuitableData:
            return {}
        return {
            one.topic: one
            for one in describe(*(found.values() if name == "selection" else [found]))
        }

    return findings


def _judge(name, finding, is_real, small="negligible"):
    """A false claim is one of a difference that is not there, or of none where there is one."""
    claimed, denied = (finding.detected, small in finding.text) if finding else (False, False)
    found = {(name, "false"): denied if is_real else claimed}
    return found | ({(name, "power"): claimed} if is_real else {})


def is_covered(price, true):
    return price.low - ZERO / 2 <= true["price"] <= price.high + ZERO / 2


def _judge_price(world, price, finding, true, costs=(1, 1)):
    real, margin = true["price"], price_margin(true["base"], costs)
    claimed = price.verdict == "detected"
    found = {
        ("price", "false"): (claimed and real * np.sign(price.value) <= ZERO)
        or ("matters" in finding.text and real <= margin)
        or (price.verdict == "negligible" and abs(real) >= margin)
    }
    if world.shift:
        found["price", "power"] = claimed if real > margin else price.verdict == "negligible"
        found["price", "covered"] = is_covered(price, true)
    return found


def audits_run(world, seed):
    true, findings = truth(world), _steps(world.draw(seed), seed)
    errors = [
        _judge("errors", one, true[rate] > ZERO)
        for rate, one in findings("audit").items()
        if rate in ("recall", "false_positive_rate")
    ]
    found = _judge("ratio", findings("selection").get("impact"), world.shift > 0)
    found |= {key: any(one.get(key) for one in errors) for some in errors for key in some}
    return found | _judge("score", findings("scores").get("meaning"), world.effect, "to within")


def models_run(world, seed):
    true, data, found = truth(world), world.draw(seed), {}
    if world.reveal < 7:  # else nobody is comparable, and nothing is claimed
        found = _judge(
            "effect", _steps(data, seed)("effect").get("effect"), world.effect, "adds under"
        )
    options = {} if world.system else {"decisions": None}
    try:
        with patch("fairnotes.studies._policies._frontier"):
            result = fn.compare_policies(data, policies=[], random_state=seed, **options)
    except fn.UnsuitableData:
        return found | {("gap", "false"): False, ("price", "false"): False}
    said = {one.topic: one for one in describe(result)}
    found |= _judge("gap", said["gap"], true["selection_rate"] > 0.02, "is within the")
    return found | _judge_price(world, result.price, said["price"], true)


RATIO, COSTS = 0.8, (2, 1)


@cache
def lenders_truth(world):
    """The true ratio, and the true price in money of reaching `RATIO` without the group."""
    table, people, blind = population(world)
    share = table["picked"].mean() if world.system else None
    threshold = 0.5 if world.system else cost_threshold(COSTS)
    goal = Goal(threshold=threshold, selection_rate=share, min_ratio=RATIO)
    decided = [left_alone(one, goal).chances(one) for one in (people, blind)]
    ratio = lowest_ratio(people, decided[1], goal)
    if violation(people, goal, decided[1] @ people.cells) > 0:
        decided = (
            aware_rule(people, goal).chances(people),
            blind_rule(blind, goal).chances(blind),
        )
    aware, blind = (error_costs(people.scores, one, COSTS).mean() for one in decided)
    return {"ratio": ratio, "price": blind - aware, "base": people.scores.mean()}


def lender_run(world, seed):
    """The claims in a lender's terms. Those on "drop" are set against what its model then does."""
    true, data = lenders_truth(world), world.draw(seed)
    options = {"min_ratio": RATIO, "costs": COSTS, "lottery": world.ties, "policies": ["drop"]}
    options |= {} if world.system else {"decisions": None}
    with patch("fairnotes.studies._policies._frontier"), warnings.catch_warnings():
        warnings.simplefilter("ignore", GoalWarning)
        result = fn.compare_policies(data, random_state=seed, **options)
        model = result.fit("drop")
    said = {one.topic: one for one in describe(result)}
    found = _judge("ratio", said["gap"], true["ratio"] < RATIO, "meets the goal")
    found |= _judge_price(world, result.price, said["price"], true, COSTS)
    rng = np.random.default_rng(10**6 + seed)
    new = world.people(side := np.repeat(world.sides, np.multiply(world.sizes, 25)), rng)
    chances, row = model.chance_of_positive(new), result.summary.loc["drop"]
    reached = lowest_ratio(People(chances, side, new["y"].to_numpy()), chances, Goal())
    cost, text = error_costs(new["chance"], chances, COSTS).mean(), said["drop"].text
    denied = "No step reaches" in text or "falls short" in text
    found["drop", "false"] = denied if reached >= RATIO else "That reaches" in text
    found["drop", "power"] = "That reaches" in text if reached >= RATIO else denied
    found["drop's ratio", "covered"] = (
        row["impact_ratio_low"] <= reached <= row["impact_ratio_high"]
    )
    return found | {("drop's cost", "covered"): row["cost_low"] <= cost <= row["cost_high"]}


WORLDS = {
    "no gap": World(shift=0, reveal=0),
    "no gap, a group of 25": World((1200, 775, 25), (0, 1, 1), shift=0, reveal=1),
    "given away": World(),
    "good clue": World(reveal=2.5),
    "poor clue": World(reveal=0),
    "an effect": World(reveal=1, effect=-0.7),
    "three of 50": World((1100, 750, 50, 50, 50), (0, 1, 0, 0, 0)),
    "five of 50": World((1750, 50, 50, 50, 50, 50), (0, 1, 1, 1, 0, 0)),
    "six equal": World((400,) * 6, (0, 0, 0, 1, 1, 1)),
    "ties": World(reveal=1, ties=True, system=True),
    "weights": World(weights=True),
    "rare": World((3600, 2400), base=-3.5, system=True),
    "missing": World(missing="at random", system=True),
    "refused": World(reveal=0, missing="refused", system=True),
}


def rates(run, name, runs, n_jobs=-1):
    """The share of the seeds 0 to `runs` - 1 in which each thing happened."""
    tasks = [(WORLDS[name], seed) for seed in range(runs)]
    found = pd.DataFrame(run_all(run, tasks, n_jobs=n_jobs, label=name)).astype(float).mean()
    return found.set_axis(pd.MultiIndex.from_tuples(found.index))


def _show(name, true, found):
    print(f"{name}: " + ", ".join(f"{key} {one:.4f}" for key, one in true.items()))
    print(
        "  " + "; ".join(f"{' '.join(key)} {one:.3f}" for key, one in found.items()), flush=True
    )


def lender(runs="20", *names):
    usual = [
        "no gap, a group of 25",
        "given away",
        "poor clue",
        "three of 50",
        "ties",
    ]
    for name in names or usual:
        _show(name, lenders_truth(WORLDS[name]), rates(lender_run, name, int(runs)))


def main(runs="50", *names):
    for name in names or WORLDS:
        true = {key: truth(WORLDS[name])[key] for key in ["selection_rate", "price"]}
        found = [rates(audits_run, name, 4 * int(runs)), rates(models_run, name, int(runs))]
        _show(name, true, pd.concat(found))


if __name__ == "__main__":
    from benchmarks import worlds  # so that the workers can import the functions

    if sys.argv[1:2] == ["lender"]:
        worlds.lender(*sys.argv[2:])
    else:
        worlds.main(*sys.argv[1:])
