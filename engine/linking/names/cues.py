"""Words that say something of the name beside them. Most are English; other languages do without those."""

from functools import cache

import numpy as np

from kbindex.names.tokens import Tokens, tokenise
from kbindex.util.arrays import Array

(
    DOT,
    COMMA,
    APOSTROPHE,
    AMPERSAND,
    BRACKET,
    SUFFIX,
    PARTICLE,
    JUNIOR,
    TITLE,
    RANK,
    PORTFOLIO,
    SHORTENED,
    ORGANISATION_HEAD,
    PLACE_HEAD,
    PLACE_OPENER,
    WORK_HEAD,
    EVENT_HEAD,
    OF,
    FOR,
    AND,
    THE,
    IN,
    SAYS,
    WHO,
    UNIT,
    WEEKDAY,
    MONTH,
    MAYBE_MONTH,
    SHORT_MONTH,
    NO_NAME,
) = (1 << bit for bit in range(30))
CUE_BITS = 30
HEAD = ORGANISATION_HEAD | PLACE_HEAD | WORK_HEAD | EVENT_HEAD

_ANY_LANGUAGE = {
    DOT: ".",
    COMMA: ",",
    APOSTROPHE: "'",
    AMPERSAND: "&",
    BRACKET: "(",
    SUFFIX: "inc incorporated corp corporation co cos ltd limited plc llc llp lp ag sa nv bv ab spa gmbh pty "
    "oy oyj asa bhd kk",
    JUNIOR: "jr sr jnr snr ii iii iv",
}
_ENGLISH = {
    PARTICLE: "de del della der den des di da do dos du la le van von ter ten al el bin ibn bint ben y",
    # Always a title, where a rank may also be a surname or a word of another name.
    TITLE: "mr mrs ms mx messrs mme dr prof professor sir rev reverend sen senator rep gov governor gen lt "
    "col sgt capt cmdr adm maj brig cpl pvt supt insp det hon president minister chancellor secretary mayor "
    "premier chairman chairwoman chairperson ceo cfo cto coo director spokesman spokeswoman spokesperson "
    "commissioner ambassador congressman congresswoman representative councillor councilman councilwoman "
    "attorney prosecutor treasurer superintendent inspector detective constable sergeant lieutenant colonel "
    "brigadier admiral commander archbishop ayatollah rabbi imam mullah sheikh sheik sheriff administrator "
    "officer manager adviser advisor analyst economist editor founder envoy magistrate coroner mp",
    RANK: "king queen prince princess emperor empress sultan emir duke duchess earl baron baroness lord lady "
    "dame miss madam pope bishop cardinal father sister brother pastor judge justice general major captain "
    "marshal corporal chief coach doctor speaker leader chair executive",
    # Part of a title that follows: Deputy Prime Minister.
    PORTFOLIO: "prime vice deputy acting assistant associate senior former ex late chief executive managing "
    "financial operating foreign finance defence defense interior home health trade education energy "
    "justice agriculture environment transport transportation commerce economy economics economic industry "
    "immigration information labour oil press affairs state majority minority opposition shadow crown first "
    "general district police staff security technology marketing elect federal science culture tourism "
    "employment housing planning justice budget cabinet army corporate regional",
    SHORTENED: "mr mrs ms messrs dr prof rev sen rep gov gen lt col sgt capt cmdr adm maj brig cpl pvt supt "
    "insp det hon st mt ft bros",
    ORGANISATION_HEAD: "company group holdings bank bancorp university college school institute institution "
    "academy association society union party council committee commission department ministry agency "
    "authority administration board bureau office service services foundation fund trust federation league "
    "club fc team organisation organization centre center court airlines airways industries systems "
    "technologies technology partners associates securities capital management motors electric energy "
    "resources insurance communications laboratories labs pharmaceuticals enterprises international media "
    "network news times post press records studios pictures entertainment army navy force forces police "
    "church hospital museum library exchange movement front alliance coalition congress parliament assembly "
    "senate brigade brigades corps orchestra band brothers bros sons solutions software financial "
    "investments products consulting research observatory government institutes centers",
    PLACE_HEAD: "river lake sea ocean bay gulf strait island islands isle mountain mountains hills valley "
    "desert forest park beach coast harbour harbor peninsula creek falls springs heights highlands city town "
    "village county province district region state territory republic kingdom street road avenue boulevard "
    "highway square bridge airport station stadium arena tower building palace castle cathedral hotel canal "
    "dam basin township",
    PLACE_OPENER: "mount mt lake cape fort ft port san santa north south east west northern southern eastern "
    "western central upper lower",
    WORK_HEAD: "act bill treaty agreement accord convention protocol report journal review magazine show "
    "symphony edition code index",
    EVENT_HEAD: "war battle cup games championship championships open festival conference summit award "
    "awards prize day revolution program programme project operation tour series",
    OF: "of",
    FOR: "for on against",
    AND: "and",
    THE: "the",
    IN: "in near outside across throughout",
    SAYS: "said says told added announced reported",
    WHO: "who",
    UNIT: "% percent per pct million billion trillion mln bn times years months weeks days hours minutes am "
    "pm to",
    WEEKDAY: "monday tuesday wednesday thursday friday saturday sunday mondays tuesdays wednesdays thursdays "
    "fridays saturdays sundays",
    MONTH: "january february july september october november december",
    MAYBE_MONTH: "march april may june august",
    SHORT_MONTH: "jan feb mar apr jun jul aug sep sept oct nov dec",
    NO_NAME: "i ok pm gmt utc est edt pst pdt cet bst aedt aest dear hi hello",
}


@cache
def _table(english: bool) -> tuple[Array, Array]:
    cues: dict[int, int] = {}
    for cue, words in (_ANY_LANGUAGE | (_ENGLISH if english else {})).items():
        for word in tokenise(words).hashes.tolist():
            cues[word] = cues.get(word, 0) | cue
    hashes = sorted(cues)
    return np.array(hashes, np.uint64), np.array([cues[word] for word in hashes], np.int64)


def find_cues(tokens: Tokens, language: str) -> Array:
    """The cues of each token, as flags."""
    hashes, cues = _table(language == "en")
    places = hashes[:-1].searchsorted(tokens.hashes)
    found: Array = cues[places] * (hashes[places] == tokens.hashes)
    return found
