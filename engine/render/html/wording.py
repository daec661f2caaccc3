"""What the methods of similarity, and the parts of a score, mean to a reader."""

METHODS = {
    "blend": "Words, entities and meaning together (most accurate)",
    "kgm": "Matching of keyphrase graphs",
    "esa": "Shared encyclopedia concepts",
    "kgm+esa": "Keyphrase graphs and concepts together",
    "topics": "Shared categories",
}
PARTS = {
    "words": "Words that both have. Rare ones count most.",
    "entities": "People, places and things that both name, or that are closely related.",
    "context": "Encyclopedia pages that link to the entities of both.",
    "concepts": "Encyclopedia articles that both resemble.",
    "theme": "Words that tend to occur in the same kind of text.",
    "passages": "Passages that say much the same, in whatever words.",
    "nodes": "Keyphrases that match one another.",
    "edges": "Ties between keyphrases that both texts have.",
    "esa": "Encyclopedia articles that both resemble.",
    "topics": "Categories that both fall under.",
    "feedback": "Words that the best hits have in common.",
    "neighbours": "Likeness to other good hits.",
    "meaning": "The sense of the whole document.",
    "identical": "The text is the query's own.",
}
