"""What a template notebook uses to get its data, show its results and store them."""

import os
import pickle
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pandas as pd

from .._base.checks import check_choice
from ..amounts import AmountAudit
from ..data import Dataset
from ..data._bundled import card
from ..data._notes import Note
from ..findings import Finding
from ..findings._amounts import leading_group
from ..findings._pay_parts import describe_pay_parts
from ..gate import GatedInquiry
from ..metrics import CRITERIA, chosen_criteria
from ..studies import _scope as scope
from ..studies._memory import StepMemory
from ..studies._policy_table import POLICIES
from . import _counted, _local_law, _overview, _results, _summary_page, _text
from ._cluster import SCHEDULER_VARIABLE, use_cluster
from ._homes import to_store
from ._jobs import Job
from ._own_policies import GOAL
from ._page_writer import PageWriter
from ._plan import command
from ._section_queue import in_running_order, read_by
from ._sections import check_name
from ._standalone import job_from_parameters, open_results

_NARROWING = ["fewer_groups", "sample", "wide_table"]  # kinds of note
JOB_VARIABLE = "FAIRNOTES_JOB"
MEMORY_VARIABLE = "FAIRNOTES_STEPS"


class Page(PageWriter):
    """All that a template needs: its data, safe ways to show things, and a place for results.

    In a build, the data and the settings are the report's. Run by hand or by papermill, they
    come from the parameters, and the results go into the working folder.

    Parameters
    ----------
    parameters : mapping
        Usually ``globals()``. It reads ``dataset`` (a bundled dataset's name, a table's path or
        a `Dataset`), the keys of ``settings.ini``, ``n_jobs``, and ``section``, the name under
        which the results are stored. Any but ``dataset`` may be left out.

    Attributes
    ----------
    data : Dataset
        The rows that a report may speak of: without the groups of fewer than ten people, and
        with "(rare)" for any category that fewer hold. Analyse `comparable` or `sample`.
    attribute, outcome : str
        The sensitive columns and the positive outcome, in words.
    nouns : Nouns
        All of the table's words, for `describe` and the figures. `write` has its ``people``,
        ``action``, ``outcome`` and ``attribute`` as fields, and names groups by it.
    preset : object
        How much work to do: its ``name``, ``learner``, ``learner_name``, ``n_repeats``,
        ``study_repeats`` and ``study_grids``. The learner is the report's estimator.
    words : dict
        The keywords with which `describe` speaks of these data.
    goal : dict
        The ``criterion``, ``max_gap`` and ``threshold`` for `compare_policies`, and also
        ``min_ratio``, ``costs`` and ``lottery`` if they are set.
    threshold : float or None
        The cut-off that the user has set for models, by itself or through costs.
    seed, n_jobs : int
    results : dict
        The content of ``results.json``, with the sections that have run so far.

    Examples
    --------
    >>> from fairnotes.report import Page
    >>> page = Page({"dataset": "german", "section": "sizes"})
    >>> page.keep(people=page.data.X["age"].value_counts().to_frame("n"))
    >>> page.recall_table("sizes", "people")["n"].tolist()
    [810, 190]
    """

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        self._section = check_name(parameters.get("section", "page"))
        job_file = os.environ.get(JOB_VARIABLE)
        if job_file:
            job, gate = pickle.loads(Path(job_file).read_bytes())
            folder = Path()
            note = ""
        else:
            job = job_from_parameters(parameters)
            gate = job.gate()
            folder, note = open_results(job)
        self._job: Job = job
        self._admitted = gate.admitted
        self._folder = folder.resolve()
        self._link = folder
        self.data: Dataset = self._admitted.data._handed_out()
        self.preset = job.work
        self.seed = job.seed
        self.n_jobs: int = parameters.get("n_jobs", 1)
        self._own = next((page for page in job.pages if page.name == self._section), None)
        with _results.lock(job_file):
            self.results = self._so_far(_results.read(folder))
        self.nouns = self.data.nouns
        self.attribute = self.nouns.attribute
        self.outcome = self.nouns.outcome
        self.words = {
            "attribute": self.attribute,
            "outcome": self.outcome,
            "favourable": self.data.favourable,
            "nouns": self.nouns,
        }
        self.goal = self._job.goal
        memory = self._step_memory()
        self._inquiry = job.inquiry(self._admitted, self.n_jobs)
        cutoff = self._inquiry.users_cutoff
        self.threshold = None if cutoff is None else cutoff.threshold
        self._gated = GatedInquiry(self._inquiry, gate, memory, job.policies)
        self._stored: dict[str, Any] = {"findings": [], "tables": {}}
        self._told: list[Note] = []
        address = os.environ.get(SCHEDULER_VARIABLE)
        if address:
            use_cluster(address)
        if note:
            self.notice("{note}", note=note)
        if self.preset.name == "quick":
            quick = (
                "This report used the **quick** preset, which tries few splits and settings."
            )
            self.write(_text.box("caption preset", quick))

    def _step_memory(self) -> StepMemory | None:
        """Return the kept steps for our own templates. A user's may need whole results."""
        folder = os.environ.get(MEMORY_VARIABLE)
        if folder and self._own and self._own.is_ours:
            return StepMemory(Path(folder))
        return None

    def result(self, step: str) -> Any:
        """Return what a report may publish of a step of the analysis, or raise `UnsuitableData`.

        The steps are the parts of an `Analysis`, such as "audit" or "policies"; the paper's own
        tests, "ks_paper" and "n2_paper"; and on hiding, "code_leak", "certificates", "lfr_leak"
        and "lfr_study". The page says which rows a step leaves out, and what is withheld. The
        section that the result belongs to also stores it.
        """
        result = self._gated.result(step, self._tell)
        stored = to_store(step, result, self._section)
        if stored is not None:
            flat, settings = stored
            tables, values = flat
            self._stored.setdefault("values", {})[step] = _results.short_values(values)
            self.keep(settings, **tables)
        return result

    def comparable(self, *, needs: Sequence[str] | None = None) -> Dataset:
        """Return all rows of the groups large enough to compare, or raise `UnsuitableData`.

        Some people may lack an outcome, a decision or a score. With `needs`, such as ``["y"]``,
        everyone stays who has those parts. The page says whom that covers.
        """
        notes: list[Note] = []
        data = self._comparable(needs, notes)
        self._tell(notes)
        return data._handed_out()

    def _comparable(self, needs: Sequence[str] | None, notes: list[Note]) -> Dataset:
        parts = ["y", "decisions", "scores"]
        for need in needs or []:
            check_choice("needs", need, parts)
        present = [part for part in needs or parts if self.data._has([part])]
        data = scope.comparable(scope.having(self._admitted, present, notes))
        return self._gated.safe_groups(data, notes)

    def sample(
        self, *, slow: bool = False, criterion: str | None = None, unweighted: str = ""
    ) -> Dataset:
        """Return the `comparable` rows, cut down to about 50,000. The page says what is left out.

        If `slow`, only the twelve largest groups stay. With a `criterion`, only those stay to
        which a rule for it can be fitted. `unweighted` names an analysis that cannot use survey
        weights, as in "These tests": the page then says so, and the rows come without any.
        """
        notes: list[Note] = []
        data = self._comparable(None, notes)
        data = scope.narrowed(
            data, self.seed, notes, slow=slow, criterion=criterion, unweighted=unweighted
        )
        self._tell(notes)
        return data._handed_out()

    def _tell(self, notes: list[Note]) -> None:
        """Show and store each note that is new. Those on what is withheld share one box."""
        new = [note for note in dict.fromkeys(notes) if note not in self._told]
        self._told += new
        for note in new:
            if note.kind == "withheld":
                self._stored.setdefault("withheld", []).append(str(note))
                continue
            self.notice("{note}", note=note)
            if note.kind in _NARROWING:
                self._stored.setdefault("limits", []).append(str(note))
            if note.kind == "sample":
                self._stored["sampled_rows"] = note.values["n"]
            if note.kind == "unweighted":
                self._stored["unweighted"] = True
        withheld = [note for note in new if note.kind == "withheld"]
        if withheld:
            self.notice("{notes}", notes=" ".join(withheld))

    def groups(self) -> pd.DataFrame:
        """Return the analysed groups: ``n``, ``positives``, ``base_rate``, ``low``, ``high``."""
        table: pd.DataFrame = self.result("groups").table
        return table

    def account_for(self, n: int, *, by: str | None = None, needs: Sequence[str] = ()) -> None:
        """Under a table of `n` people, say where the rest of the file's records are.

        The table is `by` one sensitive column, or else by all. Its people have each of `needs`,
        such as ``["y", "decisions"]``.
        """
        text = _counted.account(self._admitted, int(n), by, needs)
        self.write(_text.box("caption", "{text}"), text=text)

    def unknown(self) -> dict[str, int]:
        """Return how many people have a decision or score but no group, by sensitive column."""
        return dict(self._admitted.unknown)

    def left_out(self) -> pd.DataFrame:
        """Return the groups that are not analysed: ``group``, ``n`` and the ``reason``.

        Those of fewer than ten people share one row.
        """
        return scope.left_out(self._admitted)

    def who_is_left_out(self) -> list[str]:
        """Return a sentence on the groups that are not analysed, if there are any."""
        return scope.left_out_words(self.left_out())

    def who_is_covered(self) -> list[str]:
        """Return whom the audit of selection and the outcome's analyses cover, if these differ."""
        return list(scope.coverage(self._admitted))

    def warnings(self) -> list[str]:
        """Return those of the data's notes that a reader must not miss."""
        return _overview.warnings_on(self.data)

    def criteria(self, *names: str) -> pd.DataFrame:
        """Return these criteria, or the usual four, with ``title``, ``phrase`` and ``asks``."""
        rows = {name: asdict(CRITERIA[name]) for name in chosen_criteria(names or None)}
        table = pd.DataFrame.from_dict(rows, orient="index")
        return table[["title", "phrase", "asks", "rates"]]

    def policies(self) -> pd.DataFrame:
        """Return every policy: its ``title``, what it ``does``, and if it ``needs_group``."""
        rows = {name: vars(policy) for name, policy in POLICIES.items()}
        return pd.DataFrame.from_dict(rows, orient="index")[["title", "does", "needs_group"]]

    def keep(
        self, settings: Mapping[str, Any] | None = None, /, **tables: pd.DataFrame
    ) -> None:
        """Store tables as CSV files and in ``results.json``, and settings in the latter.

        The figures of a table are stored to four significant digits.
        """
        if settings:
            self._stored["settings"] = self._stored.get("settings", {}) | dict(settings)
        self._save({check_name(name): pd.DataFrame(table) for name, table in tables.items()})

    def report(self, findings: Iterable[Finding | str], *topics: str) -> None:
        """Show and store the findings on these topics, or all of them."""
        self.bullets(self._store("findings", findings, topics))

    def summarise(self, findings: Iterable[Finding | str], *topics: str) -> None:
        """Give the report's summary the findings on these topics, or all of them."""
        kinds = {note.kind for note in self._told}
        aside = ""
        if "unweighted" in kinds:
            aside += " This leaves the survey weights aside."
        if "seen_for_some" in kinds:
            aside += " This rests on outcomes that the decisions selected."
        self._store("summary", findings, topics, aside)

    def recall_table(self, section: str, name: str) -> pd.DataFrame | None:
        """Return a table that a section has kept, or None if it has not."""
        job_file = os.environ.get(JOB_VARIABLE)
        own = self._own
        if job_file and own and not own.waits and section in read_by(own, self._job.pages):
            with _results.running(job_file, section), _results.lock(job_file):
                self.results = self._so_far(_results.read(self._folder))
        if name not in self.results["sections"].get(section, {}).get("tables", {}):
            return None
        return _results.stored_table(self.results, section, name)

    def show_answer(self) -> None:
        """Show what the sections so far say to the report's question, with its figure and table."""
        results = self.results | {"nouns": asdict(self.nouns)}
        summary = _overview.read_summary(results)
        self._store("findings", [summary.as_finding()], ())
        _summary_page.show_answer(self, summary, results, self.warnings())
        whom = _counted.who_was_counted(self._admitted, results)
        _summary_page.show_record(self, results, [*whom, *self._inquiry.reference.notes()])
        if not _overview.asks_about_a_model(results):  # or else it stands beneath the answer
            _summary_page.show_use(self, summary, results)

    def describe_parts(
        self, audit: AmountAudit, parts: Mapping[str, AmountAudit]
    ) -> list[Finding]:
        """Return the findings on the basic and the variable pay, if there are such `parts`."""
        if not parts:
            return []
        return list(describe_pay_parts(parts, leading_group(audit, self.nouns), self.nouns))

    def show_gaps(self, audit: AmountAudit, parts: Mapping[str, AmountAudit]) -> None:
        """Show, for each group, the gaps in the means and medians of an amount and its parts."""
        for group in audit.means.index:
            _summary_page.show_gaps(self, audit, parts, group, self.nouns)

    def show_local_law(self) -> None:
        """In a hiring audit, show where the items of New York City's Local Law 144 stand."""
        if _local_law.may_apply(self.results):
            _local_law.show_items(self, self.results, self.unknown())

    def show_summaries(self) -> None:
        """Show what each section gave the summary, or why it could not run."""
        results = self.results | {"nouns": asdict(self.nouns)}
        _summary_page.show_others(self, results, self._section, self.data._selected)

    def show_source(self) -> None:
        """Show where the data come from: for a bundled dataset, with its terms and flaws."""
        if self._job.bundled:
            _title, _, body = card(self._job.bundled).partition("\n")
            self._markdown("## Source\n" + body)
        else:
            self.write("## Source\n\n{text}", text=_overview.source(self.results))

    def show_command(self) -> None:
        """Show how to build this report again."""
        settings = self.results["settings"] | {"seed": self.seed}
        objects = []  # no command line can give these
        for name in ["policies", "estimator"]:
            if settings.pop(name, None):
                objects.append(name)
        if (self._job.bundled or self._job.file) and not objects:
            if self._job.file:
                self.write("In the folder that holds the file:")
            self.write("<code>{command}</code>", command=command(settings))
            return
        needed = "the same `Dataset` as `data`"
        settings.pop("dataset", None)
        if "policies" in objects:  # they bring their own goal and estimator
            objects = ["policies"]
            settings = {key: settings[key] for key in settings if key not in GOAL}
            needed += ", and the same result of `compare_policies`"
        elif objects:
            needed += ", and the same `estimator`"
        given = [f"{key}={value!r}" for key, value in settings.items()]
        given += [f"{name}={name}" for name in objects]
        call = f"fairnotes.report.build_report(data, 'report', {', '.join(given)})"
        self.write(f"With {needed}:\n\n<code>{{call}}</code>", call=call)

    def downloads(self) -> None:
        """Link to this section's tables and notebook."""
        links = []
        for name, rows in self._stored["tables"].items():
            if rows:
                path = self._link / _results.table_file(self._section, name)
                links.append(f"[{name.replace('_', ' ')}]({path.as_posix()})")
        text = ""
        if links:
            text += f"Tables as CSV: {', '.join(links)}. "
        if JOB_VARIABLE in os.environ:
            notebook = f"<a href='{self._section}.ipynb' download>executed notebook</a>"
            text += f"The {notebook} holds the code."
        self._markdown(_text.box("downloads", text))

    def _store(
        self,
        key: str,
        findings: Iterable[Finding | str],
        topics: tuple[str, ...],
        aside: str = "",
    ) -> list[Finding]:
        """Store the findings on these topics, each with the `aside` at its end. Return them."""
        given = [findings] if isinstance(findings, str | Finding) else findings
        chosen = []
        for entry in given:
            finding = Finding(self._section, entry) if isinstance(entry, str) else entry
            if topics and finding.topic not in topics:
                continue
            if aside:
                finding = replace(finding, text=finding.text + aside)
                if finding.brief:
                    finding = replace(finding, brief=finding.brief + aside)
            chosen.append(finding)
        stored = self._stored.setdefault(key, [])
        for finding in chosen:
            stored.append(asdict(finding) | {"detected": bool(finding.detected)})
        self._save({})
        return chosen

    def _save(self, tables: Mapping[str, pd.DataFrame]) -> None:
        with _results.lock(os.environ.get(JOB_VARIABLE)):
            results = _results.write_section(self._folder, self._section, self._stored, tables)
        self.results = self._so_far(results)

    def _so_far(self, results: dict[str, Any]) -> dict[str, Any]:
        """Return the results. In a build, drop later sections, which are there only by luck."""
        if self._own and os.environ.get(JOB_VARIABLE):
            order = in_running_order(self._job.pages)
            for later in order[order.index(self._own) + 1 :]:
                results["sections"].pop(later.name, None)
        return results
