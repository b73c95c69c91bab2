"""What `find_proxies` returns."""

from typing import Any

import pandas as pd


class Proxies(pd.DataFrame):
    """A DataFrame whose first row, which is for no single feature, is displayed with a name."""

    _metadata = ["stand_ins"]
    stand_ins: list[Any]

    @property
    def _constructor(self) -> type["Proxies"]:
        return Proxies

    def _named(self) -> pd.DataFrame:
        table = pd.DataFrame(self)
        if "feature" in table:
            names = table["feature"].astype(object)
            table = table.assign(feature=names.where(names.notna(), "(all together)"))
        return table

    def __repr__(self) -> str:
        return repr(self._named())

    def _repr_html_(self) -> str:
        return self._named().to_html(max_rows=60, border=0)
