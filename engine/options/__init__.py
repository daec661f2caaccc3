"""The options of each query: frozen dataclasses that check themselves and carry their own help.

They import nothing heavy, since every spaCy program loads them for the settings of our component.
"""
