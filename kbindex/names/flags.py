"""What the index records about how a name is written and where it came from."""

from enum import IntEnum, IntFlag


class Shape(IntEnum):
    """The use of capitals in a name, which tells "US" from "us"."""

    LOWER = 0  # mad cow disease
    INITIAL = 1  # Mad cow disease
    MIXED = 2  # Hubble Telescope, iPhone
    UPPER = 3  # WHO


class Origin(IntFlag):
    """Why a name stands for an entity."""

    TITLE = 1
    REDIRECT = 2
    DISAMBIGUATION = 4  # a disambiguation page of that name lists the entity
    QUALIFIED = 8  # the title is the name with a qualifier: Java (programming language)
    ANCHOR = 16
    OWN = 32  # a user gave it: with TITLE as a preferred label, with REDIRECT as an alias
    EXTRA = 64  # and did so at query time
