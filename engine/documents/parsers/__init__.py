"""The formats that need a parser which might hang or crash. These run only in a child process."""

from collections.abc import Callable
from pathlib import Path

from ..records import Records
from .job import Job
from .markup import read_html, read_markdown
from .pdf import read_pdf
from .sheets import read_excel, read_parquet
from .word import read_docx

PARSERS: dict[str, Callable[[Path, Job], Records]] = {
    "markdown": read_markdown,
    "html": read_html,
    "pdf": read_pdf,
    "docx": read_docx,
    "excel": read_excel,
    "parquet": read_parquet,
}

__all__ = ["PARSERS", "Job"]
