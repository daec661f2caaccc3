"""Write a small wiki as Wikimedia's SQL tables, in any of their layouts."""

import gzip
from itertools import count

NAMESPACES = {"Talk": 1, "User": 2, "Wikipedia": 4, "File": 6, "Template": 10, "Category": 14}

# The columns of each table, less their prefix, by the period in which dumps had them.
LAYOUTS = {
    "page": {
        "2013": "id namespace title restrictions counter is_redirect is_new random touched latest len",
        "2021": "id namespace title restrictions is_redirect is_new random touched latest len content_model",
        "current": "id namespace title is_redirect is_new random touched links_updated latest len "
        "content_model lang",
    },
    "pagelinks": {
        "2013": "from namespace title",
        "2015": "from namespace title from_namespace",
        "2024": "from namespace title from_namespace target_id",
        "current": "from from_namespace target_id",
    },
    "categorylinks": {
        "2024": "from to sortkey timestamp sortkey_prefix collation type",
        "2025": "from to sortkey timestamp sortkey_prefix collation type collation_id target_id",
        "current": "from sortkey timestamp sortkey_prefix type collation_id target_id",
    },
    "redirect": {"2013": "from namespace title", "current": "from namespace title interwiki fragment"},
    "linktarget": {"current": "id namespace title"},
    "page_props": {"2013": "page propname value", "current": "page propname value sortkey"},
}
_PREFIXES = dict(zip(LAYOUTS, ("page", "pl", "cl", "rd", "lt", "pp"), strict=True))
AWKWARD = b"\x1f\x8b\xff'),(1,0,'\\\n\0\r\x1a\";"  # sort keys and page properties are binary
_ESCAPES = dict(zip(b"\\'\"\n\r\0\x1a", b"\\'\"nr0Z", strict=True))


def sql_value(value):
    if value is None:
        return b"NULL"
    if isinstance(value, int | float):
        return str(value).encode()
    raw = value.encode() if isinstance(value, str) else value
    return b"'" + b"".join(bytes([92, _ESCAPES[b]] if b in _ESCAPES else [b]) for b in raw) + b"'"


def table_dump(table, columns, rows, row_per_line=False, wiki="enwiki", date="2024-05-01", rows_each=50):
    """The bytes that mysqldump writes for a table, with `rows_each` rows to an INSERT."""
    definitions = "".join(f"  `{column}` varbinary(255) NOT NULL DEFAULT '',\n" for column in columns)
    header = (
        "/*M!999999\\- enable the sandbox mode */ \n-- MariaDB dump 10.19  Distrib 10.11.6-MariaDB\n--\n"
        f"-- Host: db1    Database: {wiki}\n\n/*!40101 SET NAMES utf8mb4 */;\n\n"
        f"DROP TABLE IF EXISTS `{table}`;\nCREATE TABLE `{table}` (\n{definitions}"
        f"  PRIMARY KEY (`{columns[0]}`)\n) ENGINE=InnoDB DEFAULT CHARSET=binary;\n\n"
        f"/*!40000 ALTER TABLE `{table}` DISABLE KEYS */;\n"
    )
    tuples = [b"(" + b",".join(map(sql_value, row)) + b")" for row in rows]
    opening, comma = (b"\n", b",\n") if row_per_line else (b" ", b",")
    inserts = [
        f"INSERT INTO `{table}` VALUES".encode() + opening + comma.join(tuples[n : n + rows_each]) + b";\n"
        for n in range(0, len(tuples), rows_each)
    ]
    footer = f"/*!40000 ALTER TABLE `{table}` ENABLE KEYS */;\n\n-- Dump completed on {date} 13:22:16\n"
    return b"".join([header.encode(), *inserts, footer.encode()])


def _split(title):
    prefix, _, rest = title.replace(" ", "_").partition(":")
    known = prefix in NAMESPACES
    return {
        "namespace": NAMESPACES[prefix] if known else 0,
        "title": rest if known else title.replace(" ", "_"),
    }


def write_sql(
    folder,
    pages,
    links,
    redirects=(),
    disambiguations=(),
    categories=(),
    hidden=(),
    row_per_line=False,
    wiki="enwiki",
    date="2024-05-01",
    **layouts,
):
    """Write all six tables, and return the folder. `layouts` are such as `pagelinks="2013"`.

    Titles carry their English prefix ("Category:Birds"). Pages are numbered from 1 in the order of
    `pages`, then the redirects and disambiguations that it lacks; any other source gets a dangling id.
    A redirect is (page, target) or (page, target, interwiki). `categories` holds (page, category)
    and `hidden` categories, both without the category's prefix.
    """
    listed = dict.fromkeys([*pages, *(row[0] for row in redirects), *disambiguations])
    ids = {title.replace(" ", "_"): number for number, title in enumerate(listed, 1)}
    targets, target_ids, redirecting = {}, count(1000, 7), {row[0] for row in redirects}

    def page_id(title):
        return ids.get(title.replace(" ", "_"), 999_999)

    def link(source, target):
        split = _split(target)
        target_id = targets.setdefault(tuple(split.values()), next(target_ids))
        return {"from": page_id(source), "to": split["title"], "target_id": target_id, **split} | {
            "from_namespace": _split(source)["namespace"],
            "type": {14: "subcat", 6: "file"}.get(_split(source)["namespace"], "page"),
        }

    rows = {
        "page": [{"id": page_id(t), "is_redirect": int(t in redirecting), **_split(t)} for t in listed],
        "pagelinks": [link(*pair) for pair in links],
        "categorylinks": [link(page, f"Category:{name}") for page, name in categories],
        "redirect": [
            {"from": page_id(page), "interwiki": "".join(other) or None, **_split(target)}
            for page, target, *other in redirects
        ],
        "linktarget": [
            {"id": n, "namespace": space, "title": t} for (space, t), n in sorted(targets.items())
        ],
        "page_props": [{"page": 1, "propname": "templatedata", "value": AWKWARD}]
        + [{"page": page_id(title), "propname": "disambiguation", "value": ""} for title in disambiguations]
        + [{"page": page_id(f"Category:{name}"), "propname": "hiddencat", "value": ""} for name in hidden],
    }
    other_values = {"sortkey": AWKWARD, "random": 8.5e-05, "restrictions": "", "lang": None, "counter": -1}
    folder.mkdir(parents=True, exist_ok=True)
    for table, records in rows.items():
        columns = LAYOUTS[table][layouts.pop(table, "current")].split()
        if "target_id" in columns and {"title", "to"} & set(columns):
            for record in records[::2]:  # while a target was named both ways, its id could be unfilled
                record["target_id"] = None
        values = [[(other_values | record).get(column, 1) for column in columns] for record in records]
        names = [f"{_PREFIXES[table]}_{column}" for column in columns]
        content = table_dump(table, names, values, row_per_line, wiki, date)
        (folder / f"{wiki}-{date.replace('-', '')}-{table}.sql.gz").write_bytes(gzip.compress(content, 1))
    assert not layouts, f"no such table: {layouts}"
    return folder
