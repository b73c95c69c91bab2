"""Plain Python beneath the chapters: input checks, splits, the engine, runtime and words."""
