"""Where the bundled sample is."""

from importlib.util import find_spec
from pathlib import Path

from kbindex.errors import DumpError


def sample_folder() -> Path:
    package = find_spec("kbdumps")
    for folder in package.submodule_search_locations or [] if package else []:
        if (sample := Path(folder) / "sample").is_dir():
            return sample
    raise DumpError("the bundled sample is missing; install kbindex again")
