import shutil
from dataclasses import replace

import pytest

from tests.support import edit, setting
from westphalia.errors import WestphaliaError
from westphalia.ingest import discover
from westphalia.ingest.sources import capabilities, states
from westphalia.pipeline.read_ahead import ReadAhead


def any_size(file, _earlier=None):
    return replace(file, release=replace(file.release, rows=0))


@pytest.fixture
def folder(world, tmp_path):
    return shutil.copytree(world, tmp_path / "downloads")


def files_of(source, folder):
    store = folder.parent / "home" / "raw"
    return {role: any_size(raw) for role, file in source.files.items() if (raw := discover.find(file, folder, store))}


def with_states_read_ahead(folder):
    """It has finished guessing by the time that it is given back."""
    files = files_of(capabilities.SOURCE, folder)
    ahead = ReadAhead([capabilities.SOURCE, states.SOURCE], folder, any_size)
    ahead.dataset(capabilities.SOURCE, files)
    ahead._readings["states"].exception()
    return ahead


def names(dataset):
    return set(next(table for table in dataset.tables if table.element.name == "State").frame["name"])


def test_a_source_that_was_read_ahead_is_not_read_again(folder):
    ahead = with_states_read_ahead(folder)
    files = files_of(states.SOURCE, folder)
    unreadable = replace(states.SOURCE, read=lambda _: 1 / 0)
    assert names(ahead.dataset(unreadable, files)) == names(states.SOURCE.read(files))


def test_a_file_that_changes_after_it_was_read_ahead_is_read_again(folder):
    ahead = with_states_read_ahead(folder)
    edit(folder, "States*", "statelist", setting(0, "statenme", "Changed"))
    assert "Changed" in names(ahead.dataset(states.SOURCE, files_of(states.SOURCE, folder)))


def test_a_bad_file_is_refused_in_its_own_step(folder):
    edit(folder, "States*", "statelist", setting(0, "ccode", "many"))
    ahead = with_states_read_ahead(folder)
    with pytest.raises(WestphaliaError, match="is not a number"):
        ahead.dataset(states.SOURCE, files_of(states.SOURCE, folder))
