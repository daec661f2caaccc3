"""Settings for a process that only runs kbindex. A user's own program is never given them."""

import gc
import os


def tune_process() -> None:
    """Call it before NumPy is imported."""
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # workers take the other cores
    gc.set_threshold(50_000)  # imports and analysis make many small objects, and hardly any cycles
