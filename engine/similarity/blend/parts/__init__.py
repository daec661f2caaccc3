"""The parts of the default similarity. Each module defines one `BlendPart`, as `PART`.

To add a part, write its module, add the module's name to `PARTS` in options/similarity.py, and fit the
weights again with tools/fit/similarity.py.
"""
