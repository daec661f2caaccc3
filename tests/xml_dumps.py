"""Write a small wiki as a MediaWiki XML export."""

import bz2
from html import escape

ENGLISH = {0: "", 1: "Talk", 4: "Wikipedia", 6: "File", 10: "Template", 14: "Category"}


def _page(number, title, revisions, namespaces, redirect=None):
    key = next((key for key, name in namespaces.items() if name and title.startswith(f"{name}:")), 0)
    lines = [f"<page>\n<title>{escape(title.replace('_', ' '))}</title>\n<ns>{key}</ns>\n<id>{number}</id>"]
    lines += [f'<redirect title="{escape(redirect.replace("_", " "))}" />'] if redirect else []
    for text in [revisions] if isinstance(revisions, str) else revisions:
        content = f'<text xml:space="preserve">{escape(text)}</text>' if text else '<text bytes="0" />'
        lines.append(
            "<revision>\n<id>777</id>\n<contributor><id>888</id></contributor>\n"
            f"<comment>[[In a summary]]</comment>\n<model>wikitext</model>\n{content}\n</revision>"
        )
    return "\n".join(lines) + "\n</page>\n"


def write_xml(
    path,
    pages,
    redirects=(),
    wiki="enwiki",
    lang="en",
    namespaces=ENGLISH,
    case="first-letter",
    version="0.11",
):
    """`pages` maps titles to wikitext, or to a list of revisions. A `.bz2` file has a stream a page."""
    listed = "".join(
        f'<namespace key="{key}" case="{case}">{name}</namespace>' for key, name in namespaces.items()
    )
    rows = [(title, text, namespaces) for title, text in pages.items()]
    rows += [(title, f"#REDIRECT [[{target}]]", namespaces, target) for title, target in redirects]
    parts = [
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-{version}/" xml:lang="{lang}">\n<siteinfo>\n'
        f"<dbname>{wiki}</dbname>\n<case>{case}</case>\n<namespaces>{listed}</namespaces>\n</siteinfo>\n",
        *(_page(number, *row) for number, row in enumerate(rows, 1)),
        "</mediawiki>\n",
    ]
    pack = bz2.compress if path.suffix == ".bz2" else bytes
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(pack(part.encode()) for part in parts))
    return path
