"""Notes are records, and they account for everyone who was read."""

import copy
import pickle
from collections import Counter
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import fairnotes as fn
from fairnotes.data._doubts import DoubtfulTable
from fairnotes.data._notes import Note, Redactable, Values, note, warning
from fairnotes.data._scores_and_weights import with_cutoff

RELEASED = Path(__file__).parent / "released"
ROLES = [
    {"target": "y"},
    {"amount": "pay"},
    {"decisions": "hired"},
    {"scores": "score"},
    {"scores": "score: >=0.5"},
    {"target": "y", "decisions": "hired"},
    {"target": "y", "scores": "score"},
    {"decisions": "hired", "scores": "score"},
    {"target": "y", "decisions": "hired", "scores": "score"},
]
GROUPS = [
    {"sensitive": "sex"},
    {"sensitive": "race", "protected": "Black"},
    {"sensitive": "race", "protected": "Black vs White"},
    {"sensitive": ["sex", "race"]},
    {"sensitive": ["sex", "race"], "protected": {"race": "Black vs White"}},
]


def of_kind(data, kind):
    return [noted for noted in data.notes if noted.kind == kind]


def n_accounted_for(data):
    n_incomplete = sum(len(part.X) for part in data._incomplete)
    n_ungrouped = 0 if data._ungrouped is None else len(data._ungrouped.X)
    n_dropped = sum(noted.values["n"] for noted in of_kind(data, "rows_dropped"))
    return len(data.X) + n_incomplete + n_ungrouped + n_dropped


def messy_table(rng):
    """Return a table with gaps in most columns, and the options with which to read it."""
    n = int(rng.integers(60, 120))
    table = pd.DataFrame(
        {
            "sex": rng.choice(["f", "m"], n),
            "race": rng.choice(["Black", "White", "Asian"], n),
            "y": rng.integers(0, 2, n),
            "hired": rng.choice(["yes", "no"], n),
            "score": rng.random(n).round(2),
            "pay": rng.normal(50, 9, n).round(1),
            "id": rng.integers(0, 3 * n, n),
        }
    )
    for name in table:
        table[name] = table[name].mask(rng.random(n) < rng.choice([0, 0.05, 0.2]))
    table["age"] = rng.integers(20, 60, n)
    options = ROLES[rng.integers(len(ROLES))] | GROUPS[rng.integers(len(GROUPS))]
    if rng.random() < 0.5:
        options["weights"] = "w"
        table["w"] = rng.choice([0, 1, 2.5], n, p=[0.1, 0.5, 0.4])
        unknown = table[np.atleast_1d(options["sensitive"])].isna().any(axis=1)
        table["w"] = table["w"].mask(unknown & (rng.random(n) < 0.3))
    rows_are = rng.choice(["people", "visits", "kinds"])
    if rows_are == "visits":
        options["id"] = "id"
    if rows_are != "kinds":
        options["accept"] = "id"  # the ids repeat by chance
    if rows_are == "kinds":
        options["counts"] = "n"
        table["n"] = rng.integers(0, 4, n)
    if rng.random() < 0.3:
        options["missing"] = "race: Asian"
    return table, options


def as_source(table, rng, path):
    """Return the table with empty rows: as a frame, or as a file with other rows of nobody."""
    padded = table.reindex([0, -1, *table.index[1:], -2])
    if rng.random() < 0.5:
        return padded
    lines = padded.to_csv(index=False).splitlines()
    path.write_text("\n".join(["Our staff", *lines, lines[0], "Total"]), "utf-8")
    return path


@pytest.mark.parametrize("seed", range(60))
def test_everyone_who_was_read_is_held_or_counted_as_dropped(seed, tmp_path):
    rng = np.random.default_rng(seed)
    table, options = messy_table(rng)
    data = fn.read_table(as_source(table, rng, tmp_path / "staff.csv"), **options)
    n_people = table["n"].sum() if "counts" in options else len(table)
    assert data._n_read == n_people == n_accounted_for(data)
    cut = with_cutoff(data, 0.5)
    assert cut._n_read == n_people == n_accounted_for(cut)
    assert bool(of_kind(data, "group_unknown")) == (data._ungrouped is not None)
    for noted in of_kind(data, "rows_dropped"):
        values = noted.public(counts=False).values
        assert type(values["n"]) is int and values["n"] > 0
        assert values["reason"].startswith(("with ", "of ", "in "))
    for noted in data.notes:
        assert noted.kind != "text" and noted.is_warning == noted.startswith("Warning: ")


@pytest.mark.parametrize(
    ("name", "n_people"),
    [
        ("compas", 6172),
        ("adult", 48_842),
        ("adult-complete", 48_842),
        ("bank", 4521),
        ("german", 1000),
        ("berkeley", 4526),
        ("mortgages", 2380),
        ("earnings", 61_395),
    ],
)
def test_a_bundled_dataset_accounts_for_its_whole_file(load, name, n_people):
    assert load(name)._n_read == n_people == n_accounted_for(load(name))
    assert of_kind(load(name), "text") == []


def test_people_of_unknown_group_are_dropped_only_if_no_audit_can_count_them(people):
    table = people.assign(hired=(people["a"] > 1).astype(float), w=1.0)
    table.loc[:6, "sex"] = None
    table.loc[:1, "hired"] = None
    table.loc[2, "w"] = None
    data = fn.read_table(table, target="y", decisions="hired", sensitive="sex", weights="w")
    dropped = Counter()
    for noted in of_kind(data, "rows_dropped"):
        dropped[noted.values["column"], noted.values["reason"]] += noted.values["n"]
    assert dropped == {
        ("sex", "with no value for “sex”"): 2,
        ("w", "of unknown group with no weight above 0"): 1,
    }
    [kept] = of_kind(data, "group_unknown")
    assert kept.values["n"] == len(data._ungrouped.X) == 4


def test_a_part_of_a_table_does_not_claim_to_account_for_the_file(people):
    table = people.assign(sex=people["sex"].mask(people.index < 5))
    data = fn.read_table(table, decisions="y", sensitive="sex")
    assert data._n_read == replace(data, name="other")._n_read == 300
    assert data.take(range(50))._n_read is None
    assert replace(data, sensitive="job")._n_read is None  # those of unknown sex are gone


def test_a_public_note_is_the_same_record_without_rare_values():
    seen = Values({"cook": 40, "astronaut": 1})
    full = warning("jobs", "{seen} in {n}.", seen=seen, n=Redactable.count(41, "row"))
    assert full == "Warning: “cook”, “astronaut” in 41 rows."
    public = full.public(counts=False)
    assert public == "Warning: “cook” and a rare value in some rows."
    assert (type(public), public.kind, public.is_warning) == (Note, "jobs", True)
    assert public.values == {"seen": "“cook” and a rare value", "n": "some rows"}
    assert full.public(counts=True).public(counts=False) == public


def test_a_rare_side_of_a_rule_is_not_named_in_public(people):
    table = people.assign(job=people["job"].mask(people.index < 3, "astronaut"))
    data = fn.read_table(table, target="y", sensitive="job", protected="cook vs astronaut")
    [dropped] = of_kind(data, "rows_dropped")
    assert "astronaut" in dropped
    assert b"astronaut" not in pickle.dumps(dropped.public(counts=True))


def test_braces_in_a_users_text_are_only_text(people):
    table = people.assign(
        sex=people["sex"].mask(people.index < 5), same=1, who=people.index // 2
    ).rename(columns=lambda name: f"{{{name}}} {{")
    data = fn.read_table(
        table,
        target="{y} {",
        sensitive="{sex} {",
        id="{who} {",
        drop="{b} {",
        controls="{same} {",
        missing="{0}",
    )
    public = " ".join(noted.public(counts=False) for noted in data.notes)
    for text in ["'{y} {'", "'{sex} {'", "'{who} {'", "'{b} {'", "'{same} {'", "“{0}”"]:
        assert text in public


def test_a_factor_is_not_taken_for_a_column_whose_name_quotes_it(people):
    table = people.assign(**{"old 'job' code": 1, "site": "north"})
    data = fn.read_table(table, target="y", sensitive="sex", controls=["job", "site"])
    assert [noted.values["column"] for noted in of_kind(data, "factor_whole")] == ["site"]


def test_turned_scores_and_forgotten_counts_have_their_kinds(people):
    turned = fn.read_table(people, scores="b: <=50", sensitive="sex")
    assert [noted.values["column"] for noted in of_kind(turned, "scores_turned")] == ["b"]
    table = people.groupby(["job", "sex", "y"]).size().reset_index(name="count")
    with pytest.raises(DoubtfulTable) as refusal:
        fn.read_table(table, decisions="y", sensitive="sex")
    [doubt] = refusal.value.doubts
    assert (doubt.kind, doubt.column) == ("forgotten_counts", "count")
    accepted = fn.read_table(table, decisions="y", sensitive="sex", accept="count")
    [counted] = of_kind(accepted, "accepted")
    assert counted.is_warning and counted.values["column"] == "count"


def test_a_users_own_strings_become_notes(fig2):
    texts = ("From {the} archive.", "Warning: a sample.")
    notes = replace(fig2, notes=texts).notes
    assert notes == texts == tuple(noted.public(counts=False) for noted in notes)
    assert [(noted.kind, noted.is_warning) for noted in notes] == [
        ("text", False),
        ("text", True),
    ]


def test_a_note_survives_pickling_and_copying():
    made = note("sheet_chosen", "Read {kind}.", kind="{x}")
    for again in [pickle.loads(pickle.dumps(made)), copy.deepcopy(made)]:
        assert again == "Read {x}." and vars(again) == vars(made)


@pytest.mark.parametrize("folder", [RELEASED, RELEASED / "v0_2"])
def test_the_notes_of_a_released_pickle_become_records(folder):
    with ZipFile(folder / "pickles-sklearn-1.6.0.zip") as archive:
        data = pickle.loads(archive.read("dataset.pickle"))
    assert data._n_read is None
    assert [(noted.kind, noted.is_warning) for noted in data.notes] == [("text", False)] * 2
    assert tuple(noted.public(counts=True) for noted in data.notes) == data.notes
