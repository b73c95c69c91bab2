"""Nobody's value can be solved for from all that a report publishes.

The reader here knows every other column of the table. From each published figure they write down
an equation in the secret column, and look for a person whose value those leave no doubt about.
"""

import numpy as np
import pandas as pd
import pytest
from publishing import awkward_table, from_cells, publish
from scipy.optimize import Bounds, LinearConstraint, milp
from test_recount import Recount, in_band

import fairnotes as fn

SECRETS = ["repaid", "selected", "score", "pay"]


class Reader(Recount):
    """Collects, for each secret, the people of every sum that is published exactly."""

    def __init__(self, table, roles):
        super().__init__(table, roles)
        self.cells = {secret: [] for secret in SECRETS if secret in table}
        self.others = {secret: [] for secret in self.cells}  # sums with says of their own

    def note(self, row, name, secret, rows):
        is_rough = row.get("rounded") and row[name] == round(row[name] or 0, 2)
        if row.get(name) is not None and not is_rough and len(rows):
            self.cells[secret].append(self.table.index.isin(rows.index))

    def read(self, found):
        for row in found.rows("data", "groups"):
            if "base_rate" in row:
                self.note(
                    row, "base_rate", "repaid", self.people(row["group"], having=["repaid"])
                )
        for row in found.rows("selection", "ratios"):
            self.note(
                row,
                "selection_rate",
                "selected",
                self.people(row["group"], row["attribute"], ["selected"]),
            )
        for row in found.rows("decisions", "counts"):
            rows = self.people(row["group"], having=["repaid", "selected"])
            self.note(row, "base_rate", "repaid", rows)
            self.note(row, "selection_rate", "selected", rows)
            self.note(row, "recall", "selected", rows.query("repaid == 1"))
            self.note(row, "false_positive_rate", "selected", rows.query("repaid == 0"))
            self.note(row, "precision", "repaid", rows.query("selected == 1"))
            self.note(row, "false_omission_rate", "repaid", rows.query("selected == 0"))
        self.read_scores(found)
        self.read_gaps(found)
        return self

    def read_scores(self, found):
        for row in found.rows("scores", "groups"):
            rows = self.people(row["group"], having=["repaid", "score"])
            self.note(row, "base_rate", "repaid", rows)
            self.note(row, "mean_score", "score", rows)
            if row["auc"] is not None:
                self.others["repaid"].append(rows["score"].rank() * rows["weight"])
        for row in found.rows("scores", "calibration"):
            rows = in_band(self.people(row["group"], having=["repaid", "score"]), row)
            self.note(row, "outcome_rate", "repaid", rows)
            self.note(row, "mean_score", "score", rows)
        for row in found.rows("scores", "thresholds"):
            rows = self.people(row["group"], having=["repaid", "score"])
            self.note(row, "precision", "repaid", rows[rows["score"] >= row["threshold"]])

    def read_gaps(self, found):
        secret = "pay" if "pay" in self.table else "selected"
        sections = found.results["sections"]
        for section, name in [
            ("amounts", "means"),
            ("amounts", "categories"),
            ("comparable", "gaps"),
            ("comparable", "strata"),
        ]:
            if not found.rows(section, name):
                continue
            stored = sections[section].get("settings") or sections[section]["values"]["amounts"]
            for row, ours, theirs in self.pairs(found, section, name, stored["reference"]):
                self.note(row, "mean", secret, ours)
                self.note(row, "reference_mean", secret, theirs)
                if row.get("remaining") is not None:
                    self.others[secret].append(says_in_what_remains(ours, theirs))

    def equations(self, secret):
        """Return a row for each person, and their say in each published sum as a column."""
        columns = [cell * self.table["weight"] for cell in self.cells[secret]]
        columns += [
            says.reindex(self.table.index, fill_value=0) for says in self.others[secret]
        ]
        return np.column_stack(columns) if columns else np.zeros((len(self.table), 0))


def says_in_what_remains(ours, theirs):
    """By Frisch, Waugh and Lovell: membership of the group, less what the team says of it."""
    rows = pd.concat([ours.assign(member=1.0), theirs.assign(member=0.0)])
    by_team = rows.assign(heavy=rows["member"] * rows["weight"]).groupby("team")
    share = by_team["heavy"].transform("sum") / by_team["weight"].transform("sum")
    return rows["weight"] * (rows["member"] - share)


def greatest_share(equations):
    """Return 1 if some mix of the equations is about one person alone."""
    equations = equations[:, np.abs(equations).sum(axis=0) > 1e-9]
    if not equations.size:
        return 0
    left, sizes, _ = np.linalg.svd(equations / np.linalg.norm(equations, axis=0), False)
    return (left[:, sizes > 1e-8] ** 2).sum(axis=1).max()


def pinned(cells, values):
    """Return the people whose yes or no is the same in every table that has these counts.

    What ten people or more have in common is a fact about their group, and does not count.
    """
    cells = np.array(cells, dtype=float)
    values = np.nan_to_num(values)
    sizes, yeses = cells.sum(axis=1), cells @ values
    unanimous = (sizes >= 10) & ((yeses == 0) | (yeses == sizes))
    _, kinds, n_alike = np.unique(cells.T, axis=0, return_inverse=True, return_counts=True)
    kinds = kinds.ravel()  # NumPy 2.0 gives it a second axis
    in_doubt = cells[unanimous].any(axis=0) | ~cells.any(axis=0) | (n_alike[kinds] >= 10)
    found = []
    for person in range(len(values)):
        if in_doubt[person]:
            continue
        lowest, highest = np.zeros(len(values)), np.ones(len(values))
        lowest[person] = highest[person] = 1 - values[person]
        other = milp(
            np.zeros(len(values)),
            constraints=LinearConstraint(cells, yeses, yeses),
            bounds=Bounds(lowest, highest),
            integrality=np.ones(len(values)),
        )
        if other.success:
            in_doubt |= other.x.round() != values
        else:
            found.append(person)
    return found


def assert_nobody_follows(reader):
    for secret, cells in reader.cells.items():
        assert greatest_share(reader.equations(secret)) < 0.95, secret
        if cells and secret in ("repaid", "selected"):
            assert pinned(cells, reader.table[secret].to_numpy(float)) == [], secret


def test_the_reader_finds_people_where_nothing_is_withheld():
    everyone, most, two = np.ones(12), np.arange(12) > 0, np.arange(12) > 1
    assert greatest_share(np.column_stack([everyone, most])) == pytest.approx(1)
    assert greatest_share(np.column_stack([everyone, two])) == pytest.approx(0.5)
    assert pinned([everyone, two], np.r_[1, 1, np.arange(10) % 2]) == [0, 1]
    assert pinned([everyone, two], np.arange(12) % 2) == []


@pytest.mark.parametrize("seed", range(100, 145))
def test_nobodys_value_follows_from_all_the_figures_together(seed, tmp_path):
    table, roles = awkward_table(seed)
    found = publish(fn.read_table(table, **roles), tmp_path, pages=False)
    assert_nobody_follows(Reader(table, roles).read(found))
    for row in found.rows("amounts", "medians"):
        assert row["median"] is None or row["median"] == float(f"{row['median']:.4g}")


def staff(seed, n=120):
    rng = np.random.default_rng(seed)
    score = rng.normal(600, 50, n).round(2)
    return pd.DataFrame(
        {
            "sex": np.resize([*"fm"], n),
            "team": rng.choice([*"ab"], n),
            "score": score,
            "repaid": 1 * (score + rng.normal(0, 50, n) > 600),
            "selected": 1 * (score > 600),
            "weight": 1.0,
        }
    )


def beside_an_edge(table):
    """The system's cut-off is one person above one of the table's own."""
    edges = fn.score_audit(
        table["repaid"],
        table["score"],
        sensitive_features=table["sex"],
        strategy="quantile",
        min_count=10,
    ).thresholds
    edge = edges.query("group == 'f'")["threshold"].iloc[1]
    first = table["score"][(table["sex"] == "f") & (table["score"] >= edge)].min()
    return table.assign(selected=1 * (table["score"] > first))


def a_team_beside_the_outcome(table):
    """One team has just those who repaid, and one woman more: its rate is nearly the recall."""
    team = table["repaid"].map({1: "a", 0: "b"})
    team[table.query("sex == 'f' and repaid == 0").index[0]] = "a"
    return table.assign(team=team)


def with_weights(*first):
    return lambda table: table.assign(weight=np.r_[first, np.ones(len(table) - len(first))])


CASES = {
    "a cut-off beside an edge": beside_an_edge,
    "a team beside the outcome": a_team_beside_the_outcome,
    "one great weight": with_weights(400),
    "a weight that carries a band": with_weights(15, 1, 10),
    "one weight unlike the rest": with_weights(2),
    "one person selected": lambda table: table.assign(
        sex=np.resize([*"fmx"], len(table)),
        selected=table["selected"].mask(table.index % 3 == 2, 1 * (table.index == 2)),
    ),
}
ROLES = {"target": "repaid", "decisions": "selected", "scores": "score", "weights": "weight"}


@pytest.mark.parametrize("case", CASES)
def test_nobody_follows_in_a_table_that_is_made_to_tell(case, tmp_path):
    table = CASES[case](staff(0))
    roles = ROLES | {"sensitive": ["sex"], "within": "team"}
    accept = ["team"] if case == "a team beside the outcome" else []
    found = publish(fn.read_table(table, **roles, accept=accept), tmp_path, pages=False)
    reader = Reader(table, roles).read(found)
    assert_nobody_follows(reader)
    assert reader.cells["selected"]


def lender(seed, n_women):
    rng = np.random.default_rng(seed)
    sex = np.array(["men"] * (400 - n_women) + ["women"] * n_women)
    ability = rng.normal(size=400) - 0.15 * (sex == "women")
    score = np.round(650 + 50 * ability + rng.normal(0, 10, 400), 1)
    repaid = 1 * (rng.random(400) < 1 / (1 + np.exp(-1.2 * ability - 0.3)))
    income = np.round(40 + 8 * ability + rng.normal(0, 4, 400), 1)
    return pd.DataFrame({"sex": sex, "income": income, "score": score, "repaid": repaid})


@pytest.mark.slow
def test_a_rule_that_changes_one_decision_does_not_tell_that_outcome(tmp_path):
    table = lender(1, n_women=30)
    roles = {"target": "repaid", "sensitive": ["sex"], "favourable": True}
    data = fn.read_table(table, scores="score: >=640", **roles)
    whole = fn.compare_policies(data, policies=[], random_state=0)
    changed = whole.by_group.query("policy == 'fair_aware' and group == 'women'")
    assert 0 < changed[["gained", "lost"]].to_numpy().sum() < 3

    sections = ["data", "selection", "decisions", "scores", "costs"]
    found = publish(data, tmp_path, sections=sections, policies=whole)
    reader = Reader(table.assign(selected=1 * (table["score"] >= 640)), roles).read(found)
    for row in found.rows("costs", "by_group"):
        if row["accuracy"] is not None:
            is_theirs = table["sex"] == row["group"]
            reader.others["repaid"].append(is_theirs * whole._chances[row["policy"]])
    given = [row["policy"] for row in found.rows("costs", "summary") if row["accuracy"]]
    for row in found.rows("costs", "frontier"):
        same = whole.frontier.query("policy == @row['policy']")["max_gap"] - row["max_gap"]
        given.append(same.abs().idxmin())
    reader.others["repaid"] += [pd.Series(whole._chances[key]) for key in given]
    assert_nobody_follows(reader)

    [women] = (
        found.table("costs", "by_group")
        .query("policy == 'fair_aware' and group == 'women'")
        .index
    )
    assert found.rows("costs", "by_group")[women]["recall"] is None
    assert "would tell someone's outcome" in found.withheld("costs")
    for slider in found.sliders:
        assert len(slider["vconcat"][0]["data"]["values"]) == len(
            found.rows("costs", "frontier")
        )
    assert len(found.rows("costs", "frontier")) < len(whole.frontier)


def test_stored_rates_leave_many_ways_to_pick_the_outcomes(tmp_path):
    """With fifteen digits, only one set of the women's weights would add up to a stored rate."""
    table = lender(0, n_women=40).drop(columns="income")
    table["weight"] = np.random.default_rng(0).uniform(500, 3000, 400).round(2)
    data = fn.read_table(
        table, target="repaid", scores="score: >=640", sensitive="sex", weights="weight"
    )
    row = publish(data, tmp_path, pages=False).rows("decisions", "counts")[1]
    refused = table.query("sex == 'women' and score < 640")["weight"].to_numpy()
    assert row["group"] == "women" and len(refused) < 24
    assert row["tp"] is None and row["false_omission_rate"] in (None, *np.arange(101) / 100)
    for stored in publish(data, tmp_path, pages=False).rows("decisions", "rates"):
        assert stored["value"] is None or len(f"{stored['value']:.12g}".strip("0.")) <= 7


def test_the_least_and_greatest_score_do_not_follow_from_an_interval():
    """Two tables with other extremes, and the same mean and spread, give the same intervals."""
    table, found = staff(2), []
    for ends in [(-200, 0, 0, 200), (-100 * 2**0.5,) * 2 + (100 * 2**0.5,) * 2]:
        table.loc[[0, 2, 4, 6], "score"] = 600 + np.array(ends)
        audit = fn.score_audit(table["repaid"], table["score"], sensitive_features=table["sex"])
        found.append(audit.table[["mean_score_low", "mean_score_high"]].to_numpy())
    assert found[0] == pytest.approx(found[1])


def hiring(cells, columns, folder, **roles):
    data = fn.read_table(
        from_cells(cells, columns), decisions="selected", favourable=True, **roles
    )
    return publish(data, folder)


@pytest.mark.parametrize("hers", [0, 1])
def test_strata_give_way_where_the_remainder_would_fill_in_the_rest(hers, tmp_path):
    """Beside teams A and B, only twelve ways to fill C and D are left, each with its own digits."""
    cells = [("men", "A", 60, 30), ("women", "A", 40, 15), ("men", "B", 50, 20)]
    cells += [("women", "B", 45, 14), ("men", "C", 8, 4), ("women", "C", 1, hers)]
    cells += [("men", "D", 5, 2), ("women", "D", 8, 3)]
    found = hiring(cells, ["sex", "team"], tmp_path, sensitive="sex", within="team")
    [gaps] = found.rows("comparable", "gaps")
    assert gaps["remaining"] == round(gaps["remaining"], 3) and gaps["pvalue"] is None
    assert found.rows("comparable", "strata") == found.rows("comparable", "strata_tests") == []


def test_two_tables_that_only_one_decision_parts_give_the_same_report(tmp_path):
    """One woman has no race. Whether a row is rounded or withheld must not depend on her."""
    reports = []
    for hers in (0, 1):
        cells = [("men", "a", 200, 140), ("men", "b", 150, 100), ("women", "a", 100, 40)]
        cells += [("women", "b", 50, 19 - hers), ("women", None, 1, hers)]
        found = hiring(cells, ["sex", "race"], tmp_path / str(hers), sensitive=["sex", "race"])
        rows = found.table("selection", "ratios").query("attribute != 'race'")
        reports.append(rows.drop(columns=["pvalue", "low", "high"]))
    pd.testing.assert_frame_equal(*reports)


def test_a_count_and_a_weighted_rate_do_not_tell_the_one_heavier_person(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"sex": ["men", "women"] * 300, "race": rng.choice([*"ab"], 600)})
    table = table.assign(selected=rng.integers(2, size=600), weight=rng.integers(1, 3, 600))
    table.loc[1:59:2, ["race", "weight"]] = None, 1
    table.loc[1, "weight"] = 2
    roles = {"decisions": "selected", "sensitive": ["sex", "race"], "weights": "weight"}
    found = publish(fn.read_table(table, **roles), tmp_path, pages=False)
    reader = Reader(table, roles).read(found)
    both = np.column_stack([reader.equations("selected"), *reader.cells["selected"]])
    assert len(reader.cells["selected"]) >= 4 and greatest_share(both) < 0.95


def test_a_brier_score_does_not_tell_the_outcome_at_one_far_score(tmp_path):
    rng = np.random.default_rng(0)
    score = np.r_[0.95, rng.uniform(0.28, 0.32, 99), rng.uniform(0.1, 0.9, 200)]
    table = pd.DataFrame({"sex": ["women"] * 100 + ["men"] * 200, "score": score})
    table["repaid"] = 1 * (rng.random(300) < score)
    found = publish(
        fn.read_table(table, target="repaid", scores="score", sensitive="sex"), tmp_path
    )
    groups = found.table("scores", "groups").set_index("group")
    assert groups["brier"].notna().to_dict() == {"men": True, "women": False}
    assert groups["mean_score"].notna().to_dict() == {"men": True, "women": False}


def test_a_mean_that_is_withheld_does_not_come_back_by_subtraction(tmp_path):
    """All clerks but one are on one pay, so their mean would tell hers."""
    rng = np.random.default_rng(0)
    one_sex = pd.DataFrame({"team": ["clerk"] * 12 + ["engineer"] * 20, "pay": 30_000.0})
    table = pd.concat([one_sex.assign(sex=sex) for sex in ["women", "men"]], ignore_index=True)
    table.loc[table["team"] == "engineer", "pay"] = rng.normal(60_000, 5000, 40).round()
    table.loc[0, "pay"] = 37_345
    data = fn.read_table(table, amount="pay", sensitive="sex", within="team")
    found = publish(data, tmp_path, pages=False)
    assert found.rows("amounts", "means")[0]["mean"] is not None
    assert found.rows("amounts", "categories") == found.rows("comparable", "strata") == []


def test_a_weighted_share_does_not_tell_who_alone_gets_nothing(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"sex": ["women", "men"] * 40, "pay": rng.uniform(1000, 3000, 80)})
    table["weight"] = rng.uniform(1, 4, 80)
    table.loc[0, "pay"] = 0
    data = fn.read_table(table, amount="pay", sensitive="sex", weights="weight", accept="pay")
    found = publish(data, tmp_path)
    shares = {row["group"]: row["share_with_any"] for row in found.rows("amounts", "groups")}
    assert shares["men"] == 1 and shares["women"] in (None, 1)


def test_a_gap_does_not_undo_the_rounding_of_a_median(tmp_path):
    pay = np.r_[50_123.45, 50_000] + 500 * np.arange(-20, 21)[:, None]
    table = pd.DataFrame({"sex": ["women", "men"] * 41, "pay": pay.ravel()})
    found = publish(fn.read_table(table, amount="pay", sensitive="sex"), tmp_path, pages=False)
    [row] = found.rows("amounts", "medians")
    assert (row["median"], row["gap"]) == (50_120, 0.002)
