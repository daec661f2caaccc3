from functools import partial

import httpx
from serving import PATIENCE

from kbengine import Engine, SearchFilter


def test_the_report_is_the_one_that_python_writes(server, demo_folder, served_corpus, tmp_path):
    post, title = partial(httpx.post, f"{server}/api/corpus/report", timeout=PATIENCE), "<b>Moon</b>"
    reply = post(json={"title": title, "entities": ["NASA"]})
    with Engine.open(demo_folder) as engine:
        engine.corpus(served_corpus).report(
            tmp_path / "r.html", title=title, only=SearchFilter(entities="NASA")
        )
    assert reply.text == (tmp_path / "r.html").read_text("utf-8") and title not in reply.text
    assert reply.headers["content-disposition"].startswith("attachment")
    assert "colour" in post(json={"where": ["colour=red"]}).json()["error"]
    assert post(json={"out": str(tmp_path / "other.html")}).status_code == 422
