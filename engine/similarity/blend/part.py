"""The interface of a part of the default similarity."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sized
from typing import ClassVar, Generic, TypeVar

from kbindex import Index
from kbindex.util.arrays import Array

from ...text.document import Document
from .profile import Profile, ProfiledText
from .reasons import Reason

Features = TypeVar("Features", bound=Sized)


class BlendPart(ABC, Generic[Features]):
    """One way in which two texts can be alike."""

    name: ClassVar[str]

    @abstractmethod
    def profile(self, document: Document, earlier: Profile) -> Features:
        """What this part keeps of a text. `earlier` has the features of the parts listed before it."""

    @abstractmethod
    def compare(self, index: Index, texts: list[Features], pairs: Array) -> Array:
        """How alike each pair of positions in `texts` is, up to 1. Less than 0 counts as 0."""

    @abstractmethod
    def explain(self, a: ProfiledText, b: ProfiledText) -> Iterator[Reason]:
        """Why two texts are alike. It is called only if they score above 0."""

    def is_empty(self, features: Features) -> bool:
        """A part that is empty for both texts of a pair is left out of their score."""
        return not len(features)

    def of(self, profile: Profile) -> Features:
        """This part's features in a profile."""
        features: Features = profile.features[self.name]
        return features
