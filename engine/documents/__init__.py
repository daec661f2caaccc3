"""Reading documents, from the files that people have."""

from .records import Analysed, Failure, Identifier, Record
from .side_files import read_pairs
from .sources import read_documents

__all__ = ["Analysed", "Failure", "Identifier", "Record", "read_documents", "read_pairs"]
