"""English words and marks, split much as spaCy splits them. The pattern takes linear time."""

import re

import numpy as np

from kbindex.util.arrays import Array

_ABBREVIATIONS = (
    "Mr Mrs Ms Messrs Dr Prof St Mt Gen Gov Sen Rep Rev Adm Jr Inc Corp Co co Ltd Bros vs Ph\\.D "
    "Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec "
    "Ala Ariz Ark Calif Colo Conn Del Fla Ga Ill Ind Kan Kans Ky La Mass Mich Minn Miss Mo Mont Neb Nev Okla "
    "Ore Pa Tenn Va Wash Wis"
)
# Accents and vowel signs, which `\w` leaves out.
_MARKS = (
    "\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u064b-\u065f\u0900-\u0dff\u0e31-\u0e4e\u200c\u200d\u3099\u309a"
)
_RUN = f"[^\\W_]++(?:[{_MARKS}]++[^\\W_]*+)*+"
_CLITIC = r"(?i:s|re|ve|ll|d|m)\b"
_TOKEN = re.compile(
    rf"""(
        [A-Za-z]++(?=[ ]|,[ ])  # most words, so first
      | (?:[A-Za-z]\.){{2,8}}+(?!\w) | (?:[A-Z]|{"|".join(_ABBREVIATIONS.split())})\.(?![\w.])
      | [A-Za-z]{{2,6}}(?=(?i:n't)\b) | (?i:n't)\b | (?<=\w)'{_CLITIC}
      | \d[\d.,]{{0,20}}+(?=(?!(?:st|nd|rd|th|d)\b)[a-z]{{1,4}}\b)  # the figure of 25kg or 1.5bn
      | {_RUN} (?:
            (?: [&_] | '(?!{_CLITIC})
              | [。、，]  # Chinese and Japanese stay in pieces too long to be taken for words
              | \.(?!(?<=[a-z].)[A-Z])  # Amazon.com, but not a sentence's end with no space after it
              | (?<=\d)[,:/](?=\d) | (?<=[^\W\d])-(?=\d)  # 12,500 and F-16
            ) {_RUN}
        )*+
      | -{{2,}}+ | \.{{2,}}+ | `` | '' | \S
    )""",
    re.VERBOSE,
)


def split_words(text: str) -> tuple[list[str], Array, Array]:
    """The tokens of a text, with their starts and ends."""
    parts = _TOKEN.split(text)  # gaps and tokens in turn
    ends = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
    return parts[1::2], ends[:-1:2], ends[1::2]
