"""A set of documents, one byte each: quick in plain Python, and usable as a numpy mask without a copy."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import compress


class DocSet:
    def __init__(self, mask: bytes) -> None:
        self.mask = mask

    @classmethod
    def of(cls, docs: Iterable[int], size: int) -> "DocSet":
        mask = bytearray(size)
        for doc in docs:
            mask[doc] = 1
        return cls(bytes(mask))

    @classmethod
    def where(cls, codes: bytes, wanted: Collection[int]) -> "DocSet":
        """The documents whose byte in a column is one of `wanted`."""
        table = bytearray(256)
        for code in wanted:
            table[code] = 1
        return cls(codes.translate(table))

    def __and__(self, other: "DocSet") -> "DocSet":
        return self if self.mask == other.mask else self._from_bits(self._bits & other._bits)

    def __or__(self, other: "DocSet") -> "DocSet":
        if not other:
            return self
        return self._from_bits(self._bits | other._bits)

    def __sub__(self, other: "DocSet") -> "DocSet":
        if not other:
            return self
        if self.mask == other.mask:
            return DocSet(bytes(len(self.mask)))
        return self._from_bits(self._bits ^ (self._bits & other._bits))

    def __bool__(self) -> bool:
        return 1 in self.mask

    def __len__(self) -> int:
        return self._count

    def __contains__(self, doc: int) -> bool:
        return doc < len(self.mask) and self.mask[doc] == 1

    def __iter__(self) -> Iterator[int]:
        if len(self) * 16 > len(self.mask):
            yield from compress(range(len(self.mask)), self.mask)
            return
        doc = -1
        while (doc := self.mask.find(1, doc + 1)) >= 0:
            yield doc

    @cached_property
    def _count(self) -> int:
        return self.mask.count(1)

    @cached_property
    def _bits(self) -> int:
        return int.from_bytes(self.mask, "little")

    def _from_bits(self, bits: int) -> "DocSet":
        return DocSet(bits.to_bytes(len(self.mask), "little"))
