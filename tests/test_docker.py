"""What the compose files promise. No engine is needed to read them."""

import re

import pytest
import yaml

from tests.support import ROOT

FILES = sorted(ROOT.glob("docker/compose*.yaml"))
SERVICES = [(name, each) for file in FILES for name, each in yaml.safe_load(file.read_bytes())["services"].items()]


@pytest.mark.parametrize(("name", "service"), [each for each in SERVICES if {"image", "build"} & set(each[1])])
def test_a_service_is_checked_keeps_its_data_in_a_named_volume_and_listens_on_loopback(name, service):
    assert service["healthcheck"]["test"]
    assert [re.fullmatch(r"\w+:/.+", volume) is not None for volume in service["volumes"]] == [True]
    assert all(port.startswith("127.0.0.1:") for port in service.get("ports", ()))


def test_every_password_has_to_be_given_and_none_is_on_a_command_line():
    values = [
        value for _, each in SERVICES for name, value in each["environment"].items() if re.search("PASS|AUTH", name)
    ]
    assert (len(values), all(re.search(r"\$\{\w+_PASSWORD:\?", value) for value in values)) == (6, True)
    assert "PASSWORD" not in str([(each.get("command"), each.get("healthcheck")) for _, each in SERVICES])


def test_what_is_built_is_for_x86_and_shares_no_tag():
    built = [service for _, service in SERVICES if "build" in service]
    assert [service["platform"] for service in built] == ["linux/amd64"] * 2
    assert not [service for service in built if "image" in service]
