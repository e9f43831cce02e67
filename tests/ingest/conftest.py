import pytest

from tests.ingest.user_tables import INDEX
from westphalia.errors import WestphaliaError
from westphalia.ingest.user_tables.choices import Choices
from westphalia.ingest.user_tables.reader import read_user_table


@pytest.fixture
def read(tmp_path):
    """Reads text, in which " / " ends a line, or bytes, or what a function writes to a path."""

    def read(content, file="mine.csv", **options):
        path = tmp_path / file
        if callable(content):
            content(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else f"{content}\n".replace(" / ", "\n").encode())
        return read_user_table(path, Choices("mine", **options), INDEX)

    return read


@pytest.fixture
def refusal(read):
    def refusal(*arguments, **options):
        with pytest.raises(WestphaliaError) as error:
            read(*arguments, **options)
        return str(error.value)

    return refusal
