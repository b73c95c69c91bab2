"""Run the pages that check both papers. As a task, with the papers' full protocols."""

import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import yaml
from joblib import cpu_count

from fairnotes.report import ReportError, _quarto
from fairnotes.report._build import THEME
from fairnotes.report._folder import check_output, publish
from fairnotes.report._kernel import Runner
from fairnotes.report._markdown import heading, write_page

from .export import ROOT

PAPERS = sorted((ROOT / "nbs" / "reproduction").glob("*.ipynb"))


def write_check(
    paper: Path, folder: Path, preset: str, runner: Runner, n_jobs: int = 1
) -> None:
    """Write one paper's page, and its claims as CSV."""
    sys.stderr.write(f"Checking {paper.stem}\n")
    folder.mkdir(exist_ok=True)
    parameters = {"preset": preset, "n_jobs": n_jobs}
    notebook = runner.run(paper, cwd=folder, parameters=parameters, PYTHONPATH=str(ROOT))
    title, subtitle = heading(notebook)
    write_page(notebook, folder / f"{paper.stem}.qmd", title=title, subtitle=subtitle)


def main() -> None:
    output, runner = Path("_site-reproduction"), Runner()
    check_output(output)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        project, n_jobs = Path(scratch).resolve(), max(1, cpu_count() // 2)
        try:
            list(
                pool.map(lambda one: write_check(one, project, "paper", runner, n_jobs), PAPERS)
            )
        finally:
            runner.stop()
        for paper in PAPERS:
            print(pd.read_csv(project / f"{paper.stem}.csv").fillna("").to_csv(index=False))
        shutil.copytree(THEME, project / "_theme")
        pages = [f"{paper.stem}.qmd" for paper in PAPERS]
        config = {
            "project": {"type": "website"},
            "metadata-files": ["_theme/format.yml"],
            "website": {"title": "fairnotes", "search": False, "sidebar": {"contents": pages}},
        }
        (project / "_quarto.yml").write_text(yaml.safe_dump(config))
        site = _quarto.render(project)
        for table in project.glob("*.csv"):
            shutil.copy(table, site)
        publish(site, output)
    print(f"Open {output / f'{PAPERS[0].stem}.html'}")


if __name__ == "__main__":
    try:
        main()
    except (ReportError, ValueError) as error:
        sys.exit(str(error))
