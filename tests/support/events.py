"""A training's curve, as TensorBoard reads it and as its result has it."""

import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from support import json_lines


def events_in(folder):
    """All that the files hold. By default, the reader would drop steps that are written twice."""
    reader = EventAccumulator(str(folder), purge_orphaned_data=False).Reload()
    return {tag: [(one.step, one.value) for one in reader.Scalars(tag)] for tag in reader.Tags()["scalars"]}


def events_of_curve(output):
    found = {}
    for point in json_lines((output / "curve.jsonl").read_text()):
        for name in point.keys() - {"step"}:
            found.setdefault(name, []).append((point["step"], float(np.float32(point[name]))))
    return found
