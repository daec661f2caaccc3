"""The labelled texts to which the context linker is fitted."""

import bz2
import html
import json
import random
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import iterparse

from kbengine.linking.types import ORGANISATION, PERSON, PLACE, class_kinds

UNKNOWN = -2  # a title that the index lacks
NEWS = Path(__file__).with_name("linker-news.tsv")
SHARE_SHORTENED = 0.15  # of examples, whose people go by one name
LENGTHS = (1, 1, 2, 3, 5)  # of examples, in paragraphs
EXAMPLES_OF_A_PAGE = 5
SHARE_LEFT_OUT = 0.1  # of the obscure entities that a page links to
OBSCURE = 3e-4  # the share of pages that link to such an entity, at most

SUFFIXES = ("Inc", "Ltd", "Corp", "Co", "plc")
LINK = re.compile(r"\[\[([^\[\]|]+)(?:\|([^\[\]]+))?\]\]([a-z]*)")
ASIDE = re.compile(r"<!--.*?-->|<ref[^<>]*/>|<(ref|math|gallery)\b.*?</\1>", re.DOTALL)
COMPANY = re.compile(r"\b(?:[Cc]ompany|Corporation|Inc|Group|Airlines|Airways|Motors|Records)\b")
TEMPLATE = re.compile(r"\{\{[^{}]*\}\}")


@dataclass
class Example:
    source: str
    held_out: bool
    text: str
    gold: dict  # span -> the right entities
    linked: set = field(default_factory=set)  # what the rest of its page links to
    left_out: list = field(default_factory=list)  # entities that the index is to lack
    subject: str = ""  # the title of its page, whose words are never links
    no_names: set = field(default_factory=set)  # spans with a capital that name nothing


def entity_of(index, title):
    title = title.partition("#")[0].strip().replace(" ", "_")
    entity = index.find(title[:1].upper() + title[1:]) if title else None
    return UNKNOWN if entity is None else entity


def iitb_examples(index, folder):
    for number, line in enumerate((folder / "documents.jsonl").read_text("utf-8").splitlines(), 1):
        row, gold = json.loads(line), defaultdict(set)
        for mention in row["mentions"]:
            if mention["title"]:
                gold[mention["start"], mention["end"]].add(entity_of(index, mention["title"]))
        whole = Example("iitb", number % 4 == 0, row["text"], dict(gold), set().union(*gold.values()))
        yield whole
        yield from _excerpts(whole, random.Random(number))


def news_examples(index, folder):
    """Excerpts of real news, in which only names are labelled. A third is held out."""

    @cache
    def texts(file):
        with (folder / file).open(encoding="utf-8") as lines:
            return {row["id"]: row["text"] for row in map(json.loads, lines)}

    rows = [line.split("\t") for line in NEWS.read_text("utf-8").splitlines() if not line.startswith("#")]
    for number, (file, document, first, last, names) in enumerate(rows):
        labels = [name.split(":", 2) for name in names.split()]
        titles = {(int(start) - int(first), int(end) - int(first)): title for start, end, title in labels}
        gold = {
            span: {UNKNOWN if title in "?-" else entity_of(index, title)} for span, title in titles.items()
        }
        no_names = {span for span, title in titles.items() if title == "-"}
        text = texts(file)[document][int(first) : int(last)]
        yield Example("news", number % 3 == 0, text, gold, no_names=no_names)


def _excerpts(whole, chance):
    """A few sentences at a time, or else the model would tell the sources apart by their lengths."""
    cuts, at = [0, *(found.end() for found in re.finditer(r"(?<=[a-z]{3}\.)\s+(?=[A-Z])", whole.text))], 0
    while (until := at + chance.choice(LENGTHS)) < len(cuts):
        start, end, at = cuts[at], cuts[until], until
        gold = {
            (a - start, b - start): each for (a, b), each in whole.gold.items() if start <= a and b <= end
        }
        yield replace(whole, text=whole.text[start:end], gold=gold)


def read_articles(path):
    """Each article's title, the targets of all its links, and its paragraphs with no markup but links."""
    title = ""
    with bz2.open(path) as file:
        for _, element in iterparse(file):
            if element.tag.endswith("title"):
                title = element.text
            elif element.tag.endswith("text") and element.text:
                text, count = ASIDE.sub("", element.text), 1
                targets = {link[1] for link in LINK.finditer(text)}
                while count:
                    text, count = TEMPLATE.subn("", text)
                lines = html.unescape(re.sub(r"''+|<[^<>]*>", "", text)).split("\n")
                yield title, targets, [line.strip() for line in lines if _is_prose(line.strip())]
            element.clear()


def _is_prose(line):
    plain = len(line) > 120 and line.endswith(".") and (line[0].isalpha() or line.startswith("[["))
    return plain and "[[" in line and not re.search(r"[\[\]{}|]|File:|Image:", LINK.sub(r"\1", line))


def wikipedia_examples(index, articles):
    """Runs of paragraphs, from articles whose own links the index has not counted."""
    chance = random.Random(0)
    for number, (title, targets, paragraphs) in enumerate(articles):
        page = entity_of(index, title)
        if not paragraphs or (page != UNKNOWN and len(index.outlinks[page])):
            continue
        linked = {entity_of(index, target) for target in targets}
        meanings = _meanings(index, paragraphs)
        obscure = [e for e in sorted(linked - {UNKNOWN}) if index.indegree[e] < OBSCURE * index.linking_pages]
        left_out = [entity for entity in obscure if chance.random() < SHARE_LEFT_OUT]
        step = max(len(paragraphs) // EXAMPLES_OF_A_PAGE, max(LENGTHS))
        for first in range(0, len(paragraphs), step):
            markup = "\n\n".join(paragraphs[first : first + chance.choice(LENGTHS)])
            if chance.random() < 0.25:  # a single sentence must be calibrated too
                markup = chance.choice(re.split(r"(?<=[a-z\]]{3}\.)\s+(?=[A-Z])", markup))
            markup = LINK.sub(lambda link: _as_company(index, link, chance), markup)
            if chance.random() < SHARE_SHORTENED:
                markup = LINK.sub(lambda link: _by_one_name(index, link, chance), markup)
            text, gold = _labelled(index, markup, meanings)
            yield Example("wikipedia", number % 5 == 0, text, gold, linked, left_out, title)


def kind_of(index, entity):
    typed, kinds = index.classes.of_entity, class_kinds(index)
    nodes = typed[entity] if 0 <= entity < len(typed) else []
    return sum(kind for kind in (PERSON, PLACE, ORGANISATION) if any(kinds[node] & kind for node in nodes))


def _as_company(index, link, chance):
    """Wikipedia seldom writes a legal suffix. Add some, and invent companies named like other things."""
    words, draw = _shown(link), chance.random()
    if words.isalpha() and words.islower() and draw < 0.01:
        return f"[[#|{words.title()} {chance.choice(SUFFIXES)}]]"
    if not re.fullmatch(r"[A-Z]\w+(?: [A-Z]\w+)?", words):
        return link[0]
    words = re.sub(r" (?:Company|Corporation|Inc)$", "", words)
    kind, suffix = kind_of(index, entity_of(index, link[1])), chance.choice(SUFFIXES)
    if (kind == ORGANISATION and draw < 0.3) or COMPANY.search(link[1]):
        return f"[[{link[1]}|{words} {suffix}]]"
    return f"[[#|{words} {suffix}]]" if kind in (PERSON, PLACE) and draw < 0.02 else link[0]


def _by_one_name(index, link, chance):
    """Wikipedia introduces a person in full, but an excerpt or a chat may not."""
    words = _shown(link)
    if not re.fullmatch(r"[A-Z]\w+ [A-Z]\w+", words) or kind_of(index, entity_of(index, link[1])) != PERSON:
        return link[0]
    return f"[[{link[1]}|{chance.choice(words.split())}]]"


def _shown(link):
    return (link[2] or link[1]) + link[3]


def _meanings(index, paragraphs):
    """What each anchor of an article means, and each surname: only a first mention is linked."""
    meanings = {}
    for link in LINK.finditer("\n".join(paragraphs)):
        words, entity = _shown(link), entity_of(index, link[1])
        meanings.setdefault(words, entity)
        if re.fullmatch(r"[A-Z]\w+ (?:[A-Z]\.? )?[A-Z]\w+", words) and kind_of(index, entity) == PERSON:
            meanings.setdefault(words.split()[-1], entity)
    return meanings


def _labelled(index, markup, meanings):
    text, gold, done = "", {}, 0
    for link in LINK.finditer(markup):
        text += markup[done : link.start()]
        gold[len(text), len(text) + len(_shown(link))] = {entity_of(index, link[1])}
        text, done = text + _shown(link), link.end()
    text += markup[done:]
    for words in sorted((words for words in meanings if words in text), key=len, reverse=True):
        for found in re.finditer(rf"(?<!\w){re.escape(words)}(?!\w)", text):
            start, end = found.span()
            beside_name = re.search(r"[A-Z]\w+ $", text[max(start - 20, 0) : start]) and words[0].isupper()
            beside_name = beside_name or re.match(r" [A-Z]", text[end : end + 2])
            if not beside_name and not any(start < high and low < end for low, high in gold):
                gold[start, end] = {meanings[words]}
    return text, gold
