"""How the steps that return several results, or a bare table, turn into tables and back."""

from collections.abc import Mapping

import pandas as pd

from .._base.tables import Flat, flat_table, records
from ..certificate import Certificate
from ..inference import GroupTestResult
from ..selection import SelectionAudit
from ..studies._proxies import Proxies

TESTS = {
    "ks_test": "ks",
    "multivariate_ks_test": "orthant",
    "energy_test": "energy",
    "n2_test": "n2",
}
_USUAL_CODES = 4


class Selections:
    """The audits of selection share one table, in which ``attribute`` says whose a row is."""

    @staticmethod
    def _to_tables(audits: Mapping[str, SelectionAudit]) -> Flat:
        tables = []
        references = {}
        for name, audit in audits.items():
            flat = audit._to_tables()
            references[name] = flat.values["reference"]
            table = flat.tables["table"]
            table.insert(0, "attribute", name)
            table["positives"] = table["selected"]
            table["positive_rate"] = table["selection_rate"]
            if not audit.favourable:  # it counts those who are spared
                table["positives"] = table["n"] - table["selected"]
                table["positive_rate"] = 1 - table["selection_rate"]
            tables.append(table)
        values = {"favourable": audit.favourable, "settings": {"references": references}}
        return Flat({"ratios": pd.concat(tables, ignore_index=True)}, values)

    @staticmethod
    def _from_tables(flat: Flat) -> dict[str, SelectionAudit]:
        ratios = flat.tables["ratios"]
        added = ["attribute", "positives", "positive_rate"]
        audits = {}
        for name, reference in flat.values["settings"]["references"].items():
            table = ratios[ratios["attribute"] == name].drop(columns=added, errors="ignore")
            values = {"reference": reference, "favourable": flat.values["favourable"]}
            audits[name] = SelectionAudit._from_tables(Flat({"table": table}, values))
        return audits


class Tests:
    @staticmethod
    def _to_tables(tests: Mapping[str, GroupTestResult]) -> Flat:
        flat = Flat({}, {})
        for name, short in TESTS.items():
            tables, flat.values[name] = tests[name]._to_tables()
            flat.tables[short] = tables["table"]
            flat.tables[f"{short}_skipped"] = tables["skipped"]
        return flat

    @staticmethod
    def _from_tables(flat: Flat) -> dict[str, GroupTestResult]:
        tests = {}
        for name, short in TESTS.items():
            tables = {"table": flat.tables[short], "skipped": flat.tables[f"{short}_skipped"]}
            tests[name] = GroupTestResult._from_tables(Flat(tables, flat.values[name]))
        return tests


class Certificates:
    @staticmethod
    def _to_tables(found: Mapping[int, Certificate]) -> Flat:
        rows = [{"n_codes": n} | vars(certificate) for n, certificate in found.items()]
        usual = [vars(found[_USUAL_CODES])]
        return Flat({"certificate": pd.DataFrame(usual), "by_codes": pd.DataFrame(rows)}, {})

    @staticmethod
    def _from_tables(flat: Flat) -> dict[int, Certificate]:
        table = flat.tables["by_codes"].set_index("n_codes")
        return {
            n: Certificate(**row) for n, row in zip(table.index, records(table), strict=True)
        }


class ProxyTable:
    @staticmethod
    def _to_tables(proxies: Proxies) -> Flat:
        stand_ins = [str(name) for name in proxies.stand_ins]
        return Flat({"table": flat_table(proxies)}, {"stand_ins": stand_ins})

    @staticmethod
    def _from_tables(flat: Flat) -> Proxies:
        proxies = Proxies(flat.tables["table"])
        proxies.stand_ins = flat.values["stand_ins"]
        return proxies
