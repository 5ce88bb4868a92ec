"""Studies with made-up results, and studies far larger than could be played."""

import numpy as np

from catan_lab.study.study import Study


def with_column(study, name, values):
    """The study with other values in one stored column."""
    rows = study.record.rows
    changed = rows.set_column(rows.schema.get_field_index(name), name, [values]).cast(rows.schema)
    return Study(study.record.setting, changed, study.version)


def repeated(study, times):
    """The study's games over and over, under new numbers. Every copy takes memory of its own."""
    rows = study.record.rows.take(np.tile(np.arange(study.record.rows.num_rows), times))
    numbers = np.repeat(np.arange(study.games * times), len(study.bots))
    return with_column(Study(study.record.setting, rows, study.version), "game", numbers)
