"""What the pages that check the papers use to record and show their verdicts."""

import pandas as pd

from fairnotes.report._sheet import Sheet

VERDICTS = {True: "reproduced", False: "not reproduced", None: "not checkable"}


class Claims(Sheet):
    """A paper's claims, each beside our figure."""

    def __init__(self) -> None:
        self._rows: list[list[str]] = []
        self._shown = 0

    def add(
        self, claim: str, paper: str, ours: str, holds: bool | None, reason: str = ""
    ) -> None:
        """Record a claim. The likely `reason` is kept only if it does not hold."""
        verdict = VERDICTS[None if holds is None else bool(holds)]
        self._rows.append([claim, paper, ours, verdict, "" if holds else reason])

    def _table(self) -> pd.DataFrame:
        return pd.DataFrame(
            self._rows, columns=["Claim", "Paper", "Ours", "Verdict", "Likely reason"]
        )

    def show_new(self) -> None:
        """Show the claims that were added since the last call."""
        self.table(self._table()[self._shown :])
        self._shown = len(self._rows)

    def finish(self, name: str) -> None:
        self._table().to_csv(f"{name}.csv", index=False)
        tally = self._table()["Verdict"].value_counts()
        told = ", ".join(f"{tally.get(verdict, 0)} {verdict}" for verdict in VERDICTS.values())
        self.write(f"Of {len(self._rows)} claims: {told}. [All of them as CSV]({name}.csv).")
