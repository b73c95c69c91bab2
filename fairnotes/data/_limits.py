"""How large a table may be. Past these limits the work would not fit a laptop."""

MOST_BYTES = 2**30
MOST_ROWS = 5_000_000
MOST_COLUMNS = 2_000
MOST_CELLS = 200_000_000
MOST_GROUPS = 500


def check_bytes(size: int) -> None:
    if size > MOST_BYTES:
        raise ValueError(
            f"It holds more than {MOST_BYTES:,} bytes once unpacked, which is the limit. "
            "Keep fewer columns, or a random sample of the rows."
        )


def check_shape(rows: int, columns: int) -> None:
    for what, found, most in [
        ("rows", rows, MOST_ROWS),
        ("columns", columns, MOST_COLUMNS),
        ("cells", rows * columns, MOST_CELLS),
    ]:
        if found > most:
            raise ValueError(
                f"The table has at least {found:,} {what}, and the limit is {most:,}. "
                "Keep fewer columns, or a random sample of the rows."
            )
