"""Texts that share only their kind score low, and those that share their content still score high."""

import random

import pytest
from support import SAMPLE

import kbindex
from kbengine import Engine
from kbengine.text.content import markup_in

HARVEST = (
    "Les vendanges ont commencé plus tôt que prévu dans la vallée, car l'été a été très sec. Les vignerons "
    "espèrent que le raisin donnera un vin de qualité, mais ils craignent une récolte plus faible."
)
HARVEST_AGAIN = (
    "Après un été sec, les vignerons de la vallée ont avancé les vendanges. La récolte de raisin sera "
    "faible, mais le vin devrait être de bonne qualité."
)
TRIAL = (
    "Le tribunal a condamné un ancien comptable à deux ans de prison pour avoir détourné les fonds de son "
    "entreprise. Son avocat a déclaré qu'il ferait appel de la décision dans les prochains jours."
)
BAKERY = "Die Bäckerei an der Ecke öffnet jetzt auch am Sonntag, weil die Kunden sich das gewünscht haben."
GLACIER = "Der Gletscher ist in den letzten Jahren so stark geschmolzen, dass sich ein See gebildet hat."


def page(text):
    return (
        '<div class="card main"><style>p { color: red; margin: 0 }</style><ul id="menu"><li>'
        '<a href="/home" target="_blank">'
        f'<span style="font-weight: bold">{text}</span></a>&nbsp;</li></ul></div>'
    )


def table(seed, cell="{:.3f}", separator=" "):
    rng = random.Random(seed)
    return "\n".join(separator.join(cell.format(rng.random()) for _ in range(6)) for _ in range(12))


UNRELATED = {
    "French": (HARVEST, TRIAL),
    "German": (BAKERY, GLACIER),
    "markup": (page("Fresh bread every morning"), page("Telescope finds distant galaxy")),
    "decimals": (table(1), table(2)),
    "short decimals": (table(1, "{:.2f}"), table(2, "{:.2f}")),
    "commas": (table(1, "{:.4f}", ","), table(2, "{:.4f}", ",")),
    "percentages": (table(1, "{:.1%}", " | "), table(2, "{:.1%}", " | ")),
}
RELATED = {
    "French": (HARVEST, HARVEST_AGAIN),
    "markup": (page("Telescope finds distant galaxy"), "Telescope finds distant galaxy"),
    "decimals": (table(1), table(1) + "\n0.5 0.25"),
}


@pytest.fixture(scope="module", params=["without an encoder", "with one"])
def engine(request, demo_folder, tmp_path_factory):
    if request.param == "without an encoder":
        return Engine.open(demo_folder)
    folder = tmp_path_factory.mktemp("real") / "kb"
    kbindex.build(SAMPLE, folder, pipeline="blank:en", encoder=request.getfixturevalue("real_encoder"))
    return Engine.open(folder)


@pytest.mark.parametrize("kind", UNRELATED)
def test_texts_that_share_only_their_kind_score_low(engine, kind):
    assert engine.similarity(*UNRELATED[kind]).score < 0.25


@pytest.mark.parametrize("kind", RELATED)
def test_texts_that_share_their_content_score_high(engine, kind):
    a, b = RELATED[kind]
    assert engine.similarity(a, b).score > 0.55
    assert engine.similarity(a, a).score == 1


@pytest.mark.parametrize(
    "text", ["if a<b and c>d then stop", "a List<String> of names", "Tom <tom@example.org>"]
)
def test_angle_brackets_alone_are_no_markup(text):
    assert markup_in(text) == []


def test_a_headline_with_words_of_another_language_stays_in_its_own(engine):
    assert engine.document("Fourth man held in sex abuse case").content.language is None
    assert engine.document(TRIAL).content.language == "fr"
