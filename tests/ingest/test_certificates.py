"""A server that sends its own certificate alone."""

import ssl

import certifi
import pytest
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

from tests.publishers import Publisher, certify
from westphalia.errors import WestphaliaError
from westphalia.ingest.certificates import MOST_FETCHED
from westphalia.ingest.web import ATTEMPTS, Web

HOST = "127.0.0.1"
UNTRUSTED = f"the certificate of {HOST} was refused, as it leads to no trusted root"


@pytest.fixture
def root(tmp_path, monkeypatch):
    """Trusted, beside the roots that users have."""
    root = certify("Root")
    (tmp_path / "roots.pem").write_bytes(certifi.contents().encode() + root.encoded())
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "roots.pem"))
    return root


@pytest.fixture
def issuers(tmp_path):
    """A plain server, which also has the file `data`."""
    (tmp_path / "data").write_bytes(b"rows")
    with Publisher(tmp_path) as server:
        yield server


def published(issuers, name, content):
    (issuers.folder / name).write_bytes(content)
    return f"{issuers.url}/{name}"


def assert_refused(issuers, leaf, message=UNTRUSTED):
    with Publisher(issuers.folder, leaf.alone()) as server:
        with pytest.raises(WestphaliaError, match=message):
            Web(5).glance(f"{server.url}/data")
        assert server.requests == []


@pytest.mark.parametrize("form", ["DER", "PEM", "PKCS #7"])
def test_the_missing_intermediate_is_fetched_once(root, issuers, form):
    link = certify("Link", root)
    bundle = pkcs7.serialize_certificates([link.certificate, root.certificate], Encoding.DER)
    leaf = certify(HOST, link, published(issuers, "link.crt", bundle if form == "PKCS #7" else link.encoded(form)))
    web = Web(5)
    with Publisher(issuers.folder, leaf.alone()) as server:
        assert [web.glance(f"{server.url}/data") for _ in range(2)] == [b"rows", b"rows"]
    assert issuers.requests == [("link.crt", 200)]


def test_two_missing_intermediates_are_fetched(root, issuers):
    upper = certify("Upper", root)
    lower = certify("Lower", upper, published(issuers, "upper.crt", upper.encoded("DER")))
    leaf = certify(HOST, lower, published(issuers, "lower.crt", lower.encoded("DER")))
    with Publisher(issuers.folder, leaf.alone()) as server:
        assert Web(5).glance(f"{server.url}/data") == b"rows"


def test_a_redirect_leads_from_one_incomplete_chain_to_another(root, issuers):
    links = {name: certify(name, root) for name in ("One", "Other")}
    one, other = (certify(HOST, link, published(issuers, name, link.encoded("DER"))) for name, link in links.items())
    with Publisher(issuers.folder, one.alone()) as first, Publisher(issuers.folder, other.alone()) as second:
        first.redirects["data"] = second.url
        assert Web(5).glance(f"{first.url}/data") == b"rows"
        assert second.requests == [("data", 200)]


@pytest.mark.parametrize("issuer_name", ["Stranger", "STRANGER"], ids=["plain", "disguised by its case"])
def test_a_fetched_root_is_not_trusted(root, issuers, issuer_name):
    stranger = certify("Stranger", issuer_name=issuer_name)
    assert_refused(issuers, certify(HOST, stranger, published(issuers, "root.crt", stranger.encoded("DER"))))
    assert issuers.requests == [("root.crt", 200)]


def test_a_fetched_intermediate_of_an_unknown_root_is_not_trusted(root, issuers):
    impostor = certify("Root")
    link = certify("Link", impostor, published(issuers, "root.crt", impostor.encoded("DER")))
    assert_refused(issuers, certify(HOST, link, published(issuers, "link.crt", link.encoded("DER"))))


def test_a_root_that_came_beside_a_good_link_is_not_trusted_later(root, issuers):
    link, stranger, web = certify("Link", root), certify("Stranger"), Web(5)
    leaf = certify(HOST, link, published(issuers, "both.crt", link.encoded() + stranger.encoded()))
    with Publisher(issuers.folder, leaf.alone()) as good:
        web.glance(f"{good.url}/data")
    with (
        Publisher(issuers.folder, certify(HOST, stranger).alone()) as bad,
        pytest.raises(WestphaliaError, match=UNTRUSTED),
    ):
        web.glance(f"{bad.url}/data")


def test_a_completed_chain_does_not_excuse_another_hosts_name(root, issuers):
    link = certify("Link", root)
    assert_refused(issuers, certify("127.0.0.2", link, published(issuers, "link.crt", link.encoded("DER"))), "refused")


def test_issuers_that_lead_in_a_circle_are_given_up(root, issuers):
    link = certify("Link", certify("Stranger"), f"{issuers.url}/link.crt")
    assert_refused(issuers, certify(HOST, link, published(issuers, "link.crt", link.encoded("DER"))))
    assert len(issuers.requests) == MOST_FETCHED


@pytest.mark.parametrize("issuer_at", [None, "{}/absent", "{}/data"])
def test_a_chain_whose_issuer_cannot_be_had_is_refused(root, issuers, issuer_at):
    assert_refused(issuers, certify(HOST, certify("Link", root), issuer_at and issuer_at.format(issuers.url)))


def test_an_expired_certificate_is_refused_as_such(root, issuers):
    assert_refused(issuers, certify(HOST, root, days=-1), "was refused: certificate has expired")


def test_a_self_signed_twin_of_a_good_link_does_not_become_a_root(root, issuers):
    link, web = certify("Link", root), Web(5)
    twin = certify("Link", key=link.key)
    leaf = certify(HOST, link, published(issuers, "both.crt", twin.encoded() + link.encoded()))
    roots = set(web._trust.context.get_ca_certs(binary_form=True))
    with Publisher(issuers.folder, leaf.alone()) as server:
        web.glance(f"{server.url}/data")
    assert set(web._trust.context.get_ca_certs(binary_form=True)) - roots == {link.encoded("DER")}


def test_a_link_that_openssl_would_take_for_self_signed_is_not_used(root, issuers):
    link = certify("Link", root)
    disguised = certify("LINK", link)
    assert_refused(issuers, certify(HOST, disguised, published(issuers, "a.crt", disguised.encoded() + link.encoded())))


def test_a_fetched_link_ends_no_chain_where_partial_chains_are_the_default(root, issuers):
    link, web = certify("Link", root), Web(5)
    web._trust.context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    leaf = certify(HOST, link, published(issuers, "link.crt", link.encoded()))
    with Publisher(issuers.folder, leaf.alone()) as server:
        web.glance(f"{server.url}/data")
    assert not web._trust.context.verify_flags & ssl.VERIFY_X509_PARTIAL_CHAIN


def test_a_fault_at_the_issuers_address_is_retried_named_and_not_held_against_the_server(root, issuers):
    link, web = certify("Link", root), Web(5)
    leaf = certify(HOST, link, published(issuers, "link.crt", link.encoded()))
    issuers.faults["link.crt"] = [503] * (ATTEMPTS + 1)
    with Publisher(issuers.folder, leaf.alone()) as server:
        with pytest.raises(WestphaliaError, match="issuer's certificate, and fetching that failed: HTTP 503"):
            web.glance(f"{server.url}/data")
        assert web.glance(f"{server.url}/data") == b"rows"
