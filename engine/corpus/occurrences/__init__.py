"""Who and what a corpus mentions.

`recording` lists a document's mentions, `forms` files them in the segments, `joining` finds the variants of
one name, and `census` counts them. `counting` and `naming` answer queries.
"""
