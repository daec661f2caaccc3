"""The front door of a stored corpus."""

from .methods.comparing import Comparing
from .methods.searching import Searching
from .methods.storing import Storing
from .methods.surveying import Surveying


class Corpus(Storing, Searching, Surveying, Comparing):
    """Documents, analysed once and kept in a folder. Each call sees the corpus as it is at that moment.

    `Engine.corpus(folder)` gives one. Without an index, only `info`, `show` and `remove` work.
    """
