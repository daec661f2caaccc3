import os
import shutil

from kbindex import Index


def test_an_index_and_its_hard_linked_copy_open_together(demo_index, tmp_path):
    copy = Index.open(shutil.copytree(demo_index.folder, tmp_path / "copy", copy_function=os.link))
    elbe = copy.resolve("Elbe")
    assert copy.inlinks(elbe).tolist() == demo_index.inlinks(elbe).tolist() != []
