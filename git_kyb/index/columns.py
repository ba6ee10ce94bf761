"""A number for each document, packed in pages so that a change rewrites one page."""

from array import array

from git_kyb.index.database import Database, sealed, unsealed

SCHEMA = "CREATE TABLE columns (name TEXT, page INTEGER, data BLOB, PRIMARY KEY (name, page));"
_PAGE = 4096


class Column:
    def __init__(self, database: Database, name: str, typecode: str = "B") -> None:
        self._database = database
        self._name = name
        self._typecode = typecode
        self._changed: dict[int, array[int]] = {}

    def read(self, size: int) -> "array[int]":
        values = self._zeros(0)
        query = "SELECT page, data FROM columns WHERE name = ? AND page <= ? ORDER BY page"
        for page, data in self._database.execute(query, self._name, size // _PAGE):
            if page * _PAGE > len(values):
                values += self._zeros(page * _PAGE - len(values))
            values.frombytes(unsealed(data, f"a page of the column {self._name}"))
        del values[size:]
        values += self._zeros(size - len(values))
        return values

    def set(self, doc: int, value: int) -> None:
        page, offset = divmod(doc, _PAGE)
        if page not in self._changed:
            data = self._database.value(
                "SELECT data FROM columns WHERE name = ? AND page = ?", self._name, page
            )
            self._changed[page] = self._unpacked(data) if data else self._zeros(_PAGE)
        self._changed[page][offset] = value

    def save(self) -> None:
        rows = [(self._name, page, sealed(values.tobytes())) for page, values in self._changed.items()]
        self._database.execute_many("INSERT OR REPLACE INTO columns VALUES (?, ?, ?)", rows)
        self._changed.clear()

    def _zeros(self, count: int) -> "array[int]":
        return array(self._typecode, [0]) * count

    def _unpacked(self, data: bytes) -> "array[int]":
        return array(self._typecode, unsealed(data, f"a page of the column {self._name}"))
