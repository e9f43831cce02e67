import time
from concurrent.futures import ThreadPoolExecutor

from westphalia.pipeline.job import exclusively
from westphalia.settings import load_settings


def test_a_job_that_waits_says_for_what_and_then_runs(tmp_path, caplog):
    settings = load_settings(tmp_path)

    def second():
        with exclusively(settings, wait=True):
            return "ran"

    with ThreadPoolExecutor(1) as pool:
        with exclusively(settings):
            waiting, deadline = pool.submit(second), time.monotonic() + 30
            while not caplog.text and time.monotonic() < deadline:
                time.sleep(0.01)
            assert not waiting.done()
        assert waiting.result() == "ran"
    assert f"Another refresh is already running in {tmp_path}. Waiting" in caplog.text
