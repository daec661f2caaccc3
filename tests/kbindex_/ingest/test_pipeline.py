import pytest
import spacy

from kbindex.errors import PipelineError
from kbindex.ingest.pipeline import choose_pipeline


@pytest.mark.parametrize("language", ["en", "de", "zh", "xx"])
def test_a_blank_pipeline_has_spacys_stop_words(language):
    stop_words = choose_pipeline(f"blank:{language}", language).stop_words()
    assert stop_words == sorted(spacy.blank(language).Defaults.stop_words)


@pytest.mark.parametrize("language", ["ja", "ko", "th", "vi", "qq"])
def test_a_blank_pipeline_that_queries_could_not_load_is_refused(language):
    with pytest.raises(PipelineError, match=f"blank:{language}: spaCy cannot load it"):
        choose_pipeline(f"blank:{language}", language).stop_words()
