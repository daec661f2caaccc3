"""Many documents: reading them, pairing them, and spreading their analysis over processes."""

from .pairs import Compared
from .records import Analysed, Failure, Identifier, Record
from .sources import read_documents
from .tables import read_pairs

__all__ = ["Analysed", "Compared", "Failure", "Identifier", "Record", "read_documents", "read_pairs"]
