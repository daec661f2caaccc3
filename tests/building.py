"""Build small indexes, and read them back as plain values."""

import kbindex


def built(dumps, folder, **options):
    kbindex.build(dumps, folder / "kb", pipeline="blank:xx", **options)
    return kbindex.Index.open(folder / "kb")


def links_of(index):
    titles = list(index.titles)
    return {(titles[source], title) for n, title in enumerate(titles) for source in index.inlinks(n)}


def memberships(index, hierarchy):
    return {
        (title, hierarchy.names[node])
        for n, title in enumerate(index.titles)
        for node in hierarchy.of_entity[n]
    }


def input_named(index, part):
    (read,) = [read for read in index.manifest.inputs if part in read.name]
    return read
