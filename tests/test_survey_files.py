"""What a file says of its own columns is used, and one language of rules serves every option."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet as pq

import fairnotes as fn
from fairnotes.data._admission import admit
from fairnotes.data._doubts import DoubtfulTable
from fairnotes.report._settings import read_settings

ROLES = {"target": "y", "sensitive": "sex"}
LABELS = {
    "sex": {1: "Male", 2: "Female"},
    "age": {90: "90 or more", 98: "Don't know", 99: "Refused"},
    "school": {1: "low", 2: "mid, or so", 3: "high", 9: "not asked"},
}


@pytest.fixture
def survey(people):
    rng = np.random.default_rng(1)
    age = np.r_[[99] * 12, [98] * 8, [90] * 10, rng.integers(18, 90, 270)]
    school = np.resize([1, 2, 3, 1, 2, 3, 1, 2, 3, 9], 300)
    return people.assign(sex=1 + (people["sex"] == "f"), age=age, school=school)


@pytest.fixture(params=["sav", "dta"])
def labelled(request, survey, tmp_path):
    path = tmp_path / f"survey.{request.param}"
    getattr(pyreadstat, f"write_{request.param}")(survey, path, variable_value_labels=LABELS)
    return path


def told(data):
    return " ".join(data.notes)


def test_a_number_with_some_labels_is_a_number(labelled, survey):
    data = fn.read_table(labelled, **ROLES)
    answered = survey["age"].where(survey["age"] < 98)  # not "Don't know" or "Refused"
    np.testing.assert_array_equal(data.X["age"], answered)
    assert set(data.X["sex"]) == {"Male", "Female"} and "mid, or so" in set(data.X["school"])
    assert "“90: 90 or more”" in told(data) and '--missing "age: 90"' in told(data)


@pytest.mark.parametrize(
    "rule",
    [
        "age: 98, 99",
        "age: >=98",
        "age: 98..99",
        "age: Refused, don't know",
        "age: >90 or more",
        "98, 99",
    ],
)
def test_missing_takes_rules_on_codes_and_labels(labelled, survey, rule):
    data = fn.read_table(labelled, **ROLES, missing=rule)
    assert data.X["age"].isna().tolist() == (survey["age"] >= 98).tolist()
    assert "No cell holds" not in told(data)


@pytest.mark.parametrize(
    "rule", ["school: 9", "school: not asked", "not asked", "school: >high", "school: not 1..3"]
)
def test_missing_takes_them_on_a_column_of_categories(labelled, survey, rule):
    data = fn.read_table(labelled, **ROLES, missing=rule)
    assert data.X["school"].isna().tolist() == (survey["school"] == 9).tolist()
    without_the_rule = fn.read_table(labelled, **ROLES)
    assert data.X.drop(columns="school").equals(without_the_rule.X.drop(columns="school"))


@pytest.mark.parametrize(
    ("rule", "codes"),
    [
        *((rule, [2]) for rule in ["2", "mid, or so", '"Mid, or so"', "not 1, 3, 9"]),
        *(
            (rule, [1, 2])
            for rule in ["<=2", "<high", "1..2", 'low, "mid, or so"', "1, 2", "not >2"]
        ),
        *((rule, [3, 9]) for rule in [">=3", ">= High", "high, 9"]),
    ],
)
@pytest.mark.parametrize("option", ["positive", "protected", "decisions"])
def test_every_option_takes_the_same_rules(survey, tmp_path, option, rule, codes):
    pyreadstat.write_sav(survey, path := tmp_path / "survey.sav", variable_value_labels=LABELS)
    if "9" not in rule:  # "not asked" is missing, unless the rule names it
        survey = survey[survey["school"] != 9].reset_index(drop=True)
    wanted = survey["school"].isin(codes)
    if option == "positive":
        found = fn.read_table(path, target="school", sensitive="sex", positive=rule).y
    elif option == "decisions":
        found = fn.read_table(path, sensitive="sex", decisions=f"school: {rule}").decisions
    else:
        groups = fn.read_table(path, target="y", sensitive="school", protected=rule).X["school"]
        found = groups == groups[wanted].iloc[0]
    assert found.tolist() == wanted.tolist()


def test_codes_name_the_groups_and_the_reference(labelled, survey):
    for rule in ["2", "Female", "2 vs 1"]:
        data = fn.read_table(labelled, **ROLES, protected=rule)
        assert (data.X["sex"] == "Female").tolist() == (survey["sex"] == 2).tolist()
    data = fn.read_table(
        labelled, target="y", sensitive="age", protected=">=90 or more", missing="age: >90"
    )
    assert data.X["age"].value_counts().to_dict() == {
        "under 90 or more": 270,
        "90 or more and over": 10,
    }
    data = fn.read_table(labelled, **ROLES, labels="sex: 2=women", categorical="age")
    assert set(data.X["sex"]) == {"Male", "women"} and "Refused" in set(data.X["age"])


def test_an_empty_label_keeps_its_code_and_a_shared_one_gets_a_note(survey, tmp_path):
    labels = {"school": {1: "", 2: "some", 3: "some", 9: "none"}}
    pyreadstat.write_dta(survey, path := tmp_path / "a.dta", variable_value_labels=labels)
    data = fn.read_table(path, **ROLES)
    assert data.X["school"].value_counts().to_dict() == {
        "1": 90,
        "some": 180,
        "none": 30,
    }
    assert "has an empty label" in told(data) and "share a label" in told(data)
    with pytest.raises(ValueError, match="has no value '2'"):
        fn.read_table(path, target="school", sensitive="sex", positive=2)
    apart = fn.read_table(
        path, target="school", sensitive="sex", positive=2, labels="school: 2=few"
    )
    assert apart.y.tolist() == (survey["school"] == 2).tolist()


@pytest.mark.parametrize(
    ("written", "first"),
    [
        ("%tm", "1970-02-01"),
        ("%tq", "1990-04-01"),
        ("%th", "2020-07-01"),
        ("%tw", "1962-04-30"),
        ("%tdDD/NN/CCYY", "1960-05-01"),
    ],
)
def test_a_stata_date_is_a_date(people, tmp_path, written, first):
    people["hired"] = 121.0 + np.arange(300) % 4
    people.loc[5, "hired"] = np.nan
    pyreadstat.write_dta(people, path := tmp_path / "a.dta", variable_format={"hired": written})
    assert "Left out 'hired': it holds dates" in told(fn.read_table(path, **ROLES))
    assert (
        str(fn.read_table(path, **ROLES, controls="hired").controls["hired"][0])[:10] == first
    )


def test_an_order_is_used(survey, tmp_path):
    steps = pd.Categorical.from_codes(
        survey["school"] % 9, ["none", "low", "mid", "high"], ordered=True
    )
    (table := survey.assign(school=steps)).to_parquet(parquet := tmp_path / "a.parquet")
    coded, about = (
        survey.assign(school=steps.codes),
        {"school": dict(enumerate(steps.categories))},
    )
    pyreadstat.write_sav(
        coded,
        spss := tmp_path / "a.sav",
        variable_value_labels=about,
        variable_measure={"school": "ordinal"},
    )
    for source in [table, parquet, spss]:
        assert fn.read_table(source, **ROLES).X["school"].cat.categories.tolist() == [
            *steps.categories
        ]
        for rule in [">=mid", "mid..high"]:
            data = fn.read_table(source, target="school", sensitive="sex", positive=rule)
            assert data.y.tolist() == (steps >= "mid").tolist()
    with pytest.raises(ValueError, match="needs an order"):
        fn.read_table(table, target="y", sensitive="job", protected=">=nurse")


@pytest.mark.parametrize("in_the_files", [True, False])
def test_a_partitioned_folder_is_read_and_lists_get_a_note(people, tmp_path, in_the_files):
    """Polars writes the column that names the folders into the files too, and pyarrow does not."""
    for sex, rows in people.assign(tags=[["a"]] * 300).groupby("sex"):
        (folder := tmp_path / f"sex={sex}").mkdir()
        rows = rows if in_the_files else rows.drop(columns="sex")
        pq.write_table(
            pa.Table.from_pandas(rows, preserve_index=False), folder / "00000000.parquet"
        )
    data = fn.read_table(tmp_path, **ROLES)
    assert data.X.groupby("sex")["a"].sum().tolist() == pytest.approx(
        people.groupby("sex")["a"].sum().tolist()
    )
    assert "Left out 'tags': the cells hold lists" in told(data)


def test_arff_says_which_numbers_are_categories(survey, tmp_path):
    head = (
        "@relation r\n@attribute a numeric\n@attribute school {1,2,3,9}\n@attribute sex {1,2}\n"
    )
    rows = survey[["a", "school", "sex", "y"]].to_csv(header=False, index=False)
    (path := tmp_path / "a.arff").write_text(f"{head}@attribute y {{0,1}}\n@data\n{rows}")
    data = fn.read_table(path, **ROLES, protected=">=2")
    scored = fn.read_table(path, **ROLES, scores="school: >=3", accept="school")
    assert scored.decisions.tolist() == (survey["school"] >= 3).tolist()
    assert set(data.X["school"]) == {*"1239"} and data.y.tolist() == survey["y"].tolist()
    assert (data.X["sex"] == "2 and over").tolist() == (survey["sex"] == 2).tolist()


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_transport_file_is_read_in_either_encoding(people, tmp_path, encoding):
    table = people.assign(job=people["job"].replace("cook", "Kxxche"))
    pyreadstat.write_xport(table, path := tmp_path / "a.xpt", column_labels={"a": "Grxxe"})
    path.write_bytes(
        path.read_bytes()
        .replace(b"Kxxche", "Köche".encode(encoding).ljust(6))
        .replace(b"Grxxe", "Gröe".encode(encoding).ljust(5))
    )
    assert set(fn.read_table(path, **ROLES).X["job"]) == {"Köche", "nurse", "pilot"}


@pytest.mark.parametrize("start", [b"", b"\0" * 12 + b"\xc2\xea\x81\x60"])
def test_a_damaged_sas_file_is_blamed_itself(tmp_path, start):
    (path := tmp_path / "a.sas7bdat").write_bytes(start + bytes(range(256)) * 20)
    (tmp_path / "formats.sas7bcat").write_bytes(b"damaged too")
    with pytest.raises(ValueError, match=r"a\.sas7bdat: It cannot be read as a file of SAS"):
        fn.read_table(path, **ROLES)


def test_missing_compares_numbers_however_they_are_written(people, tmp_path):
    pay = np.r_[[-999] * 15, np.resize([1200, 1500, 2100], 285)]
    people.assign(
        pay=[f"${one:,}" for one in pay],
        age=np.resize([30, 40, 98, 99], 300),
        n=np.resize([99, 1, 2], 300),
    ).to_csv(tmp_path / "a.csv", index=False)
    settings = "[a]\nfile = a.csv\ntarget = y\nsensitive = sex\n"
    settings += "missing = -999, age: 98, 99, job: cook, chef\n"
    settings += "accept = n"  # its 99 must not be taken for that of the age
    (tmp_path / "settings.ini").write_text(settings)
    [job] = read_settings(tmp_path / "settings.ini").jobs
    gaps = job.data.X.isna().sum()
    assert gaps[gaps > 0].to_dict() == {
        "pay": 15,
        "age": 150,
        "job": (people["job"] == "cook").sum(),
    }
    assert "No cell holds “job: chef”" in told(job.data)


@given(
    st.lists(st.integers(0, 9), min_size=1, max_size=3),
    st.sampled_from(["{}", ">={}", "<{}", "2..{}9", "not {}"]),
)
def test_missing_empties_just_the_cells_that_positive_picks(values, form):
    table = pd.DataFrame(
        {
            "a": np.arange(60) % 10,
            "b": np.arange(60) % 7,
            "sex": [*"fm"] * 30,
            "y": [0, 0, 1] * 20,
        }
    )
    rule = ", ".join(form.format(one) for one in (values if form == "{}" else values[:1]))
    try:
        picked = fn.read_table(
            table.drop(columns="y"), target="a", sensitive="sex", positive=rule
        ).y
    except ValueError as error:
        assert "It has to leave rows on both sides" in str(error)
        return
    written = table.assign(a=table["a"].astype(str))
    for source in (table, written):
        assert (
            fn.read_table(source, **ROLES, missing=f"a: {rule}").X["a"].isna().tolist()
            == picked.tolist()
        )


@pytest.mark.parametrize(
    "ids",
    [
        [f"q{i // 2}{'xX'[i % 2]}" for i in range(300)],
        10**18 + np.arange(300),
        [f"{i // 2}{'.' * (i % 2)}" for i in range(300)],
    ],
)
def test_ids_are_exact(people, ids):
    assert len(fn.read_table(people.assign(key=ids), **ROLES, id="key").X) == 300


@pytest.mark.parametrize("mark", ["X", 1])
def test_a_blank_beside_one_mark_is_a_no(people, tmp_path, mark):
    picked = people["a"] > 0
    table = people.assign(d=pd.Series(mark, people.index, dtype=object).where(picked))
    table.to_csv(tmp_path / "a.csv", index=False)
    for source in (table, tmp_path / "a.csv"):
        data = fn.read_table(source, **ROLES, decisions=f"d: {mark}")
        assert data.decisions.tolist() == picked.tolist() and "as a no" in told(data)
        data = fn.read_table(source, target="d", positive=mark, sensitive="sex", drop="a")
        assert data.y.tolist() == picked.tolist()
    with pytest.raises(ValueError, match='--decisions "d: '):
        fn.read_table(table, sensitive="sex", decisions="d")
    table.loc[table.index[~picked][:20], "d"] = "no"  # now a blank is neither
    assert len(fn.read_table(table, **ROLES, decisions=f"d: {mark}").X) == picked.sum() + 20


@pytest.mark.parametrize(
    ("scale", "turned"), [(100, lambda risk: -risk), (1, lambda risk: 1 - risk)]
)
def test_low_scores_can_be_the_good_ones(people, scale, turned):
    risk = (scale * (-people["a"]).rank(pct=True)).round(3)
    data = fn.read_table(people.assign(risk=risk), **ROLES, scores=f"risk: <={0.3 * scale}")
    assert data.decisions.tolist() == (risk <= 0.3 * scale).tolist()
    assert data.scores.tolist() == pytest.approx(
        turned(risk).tolist()
    ) and "turned round" in told(data)
    for scores, message in [
        ("risk", '--scores "risk: <=30"'),
        (f"risk: {0.2 * scale}..{0.4 * scale}", "either the high or the low"),
    ]:
        with pytest.raises(ValueError, match=message):
            fn.read_table(people.assign(risk=risk), **ROLES, scores=scores)
    with pytest.raises(ValueError, match="those go with the negative outcome"):
        fn.read_table(people.assign(risk=-risk), **ROLES, scores=f"risk: <={-0.3 * scale}")


def scored_around(centre, people):
    """Return the table with scores, of which the first 20 are zero."""
    return people.assign(score=(centre + 30 * people["a"]).round().mask(people.index < 20, 0))


def test_zeros_far_below_the_scores_are_doubted(people):
    table = scored_around(600, people)
    with pytest.raises(DoubtfulTable, match="'score' is 0 in 20 rows"):
        fn.read_table(table, **ROLES, scores="score")
    data = fn.read_table(table, **ROLES, scores="score", missing="score: 0")
    assert data.scores.tolist() == table["score"][20:].tolist()


def test_zeros_near_the_scores_are_scores(people):
    table = scored_around(100, people)
    data = fn.read_table(table, **ROLES, scores="score")
    assert data.scores.tolist() == table["score"].tolist()


def test_a_surveys_design_is_no_feature(people):
    design = dict.fromkeys(
        ["wt_int", "wt_exam", "psu", "stratum", "SDMVPSU", "wt_kg"], people["b"]
    )
    data = fn.read_table(people.assign(**design), **ROLES, weights="wt_int")
    assert set(data.X) == {"a", "b", "job", "sex", "wt_kg"}
    assert "Left out 'wt_exam', 'psu', 'stratum', 'SDMVPSU'" in told(data)


@pytest.mark.parametrize(
    ("cells", "rule", "gone"),
    [
        (["employed", "not employed", "retired"], "s: not employed", ["not employed"]),
        (["Yes", "No", "No, refused"], "No, refused", ["No, refused"]),
        (["not stated", "unknown", "known"], "not stated, unknown", ["not stated", "unknown"]),
        (["<5", "12", "3"], "<5", ["<5"]),
        (["-999,00", "0", "1,5"], "-999,00", ["-999,00"]),
        (["0", "1", "2"], "1,000", []),
        (["0", "1", "7"], ">=5", []),
    ],
)
def test_a_mark_that_looks_like_a_rule_empties_only_its_own_cells(people, cells, rule, gone):
    table = people.assign(s=np.resize(cells, 300))
    data = fn.read_table(table, **ROLES, missing=rule)
    assert data.X["s"].isna().tolist() == table["s"].isin(gone).tolist()
    assert len(data.X) == 300 and not data.X.drop(columns="s").isna().any(axis=None)


def test_labels_that_start_with_not_or_are_rare_change_no_rule(survey, tmp_path):
    survey = survey.drop(columns=["age", "school"])  # unlabelled, their codes raise doubts
    survey["q"] = np.r_[4, 4, np.resize([1, 2, 3], 298)]
    labels = {"q": {1: "Not satisfied", 2: "Neutral", 3: "Satisfied", 4: "Ecstatic"}}
    pyreadstat.write_sav(survey, path := tmp_path / "a.sav", variable_value_labels=labels)
    for rule in ["<=2", "1, 2", "<=Neutral", "Not satisfied, Neutral", "not 3, 4"]:
        data = fn.read_table(path, target="q", sensitive="sex", positive=rule)
        assert data.y.tolist() == (survey["q"] <= 2).tolist()
    safe = admit(fn.read_table(path, target="y", sensitive="q", protected=">=3")).data
    assert "Ecstatic" not in told(safe) + str(set(safe.X["q"]))
    data = fn.read_table(path, **ROLES, missing="q: not 1, 2, 3", labels="q: Neutral=so-so")
    assert set(data.X["q"].dropna()) == {"Not satisfied", "so-so", "Satisfied"}


def test_stray_codes_and_codes_in_two_cases_keep_their_labels(survey, tmp_path):
    survey.loc[:3, "sex"], survey["job"] = [3, 3, 9, 9], np.resize([*"aA"], 300)
    labels = LABELS | {"job": {"a": "apprentice", "A": "academic"}}
    pyreadstat.write_sav(survey, path := tmp_path / "a.sav", variable_value_labels=labels)
    data = fn.read_table(path, **ROLES)
    assert set(data.X["sex"]) == {"Male", "Female", "3", "9"}
    assert data.X["job"].value_counts().to_dict() == {"apprentice": 150, "academic": 150}
