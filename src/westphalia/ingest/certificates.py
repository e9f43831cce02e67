"""Completing a server's chain of certificates, as browsers do.

Correlates of War's site sends its own certificate without the intermediate one that links it to a root. A certificate
says where its issuer's can be fetched (Authority Information Access, RFC 5280), but anyone can write that. So a fetched
certificate is used only after a path through it to an already trusted root has been verified, and only as a link.
"""

import ipaddress
import re
import ssl
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress

import httpx
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from cryptography.x509.verification import PolicyBuilder, Store, VerificationError

from westphalia.errors import WestphaliaError

MOST_FETCHED = 5
"""Addresses of issuers that are tried for one server."""
_NO_TRUSTED_ROOT = {2, 18, 19, 20, 21}
"""OpenSSL's codes for an unknown issuer and for a self-signed certificate."""
_UNREADABLE = ValueError, UnsupportedAlgorithm, x509.InvalidVersion


def refusal(error: BaseException | None) -> ssl.SSLCertVerificationError | None:
    """The failed verification behind an error, if that was its cause."""
    while error is not None and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error


class Trust:
    """The roots of certifi, or of `SSL_CERT_FILE`, and the links to them that servers left out."""

    def __init__(self, timeout: float) -> None:
        self.context = httpx.create_ssl_context()
        self._roots = self.context.get_ca_certs(binary_form=True)
        self._timeout = timeout
        self._tried: set[tuple[str, int]] = set()

    def complete(self, url: httpx.URL, refused: ssl.SSLCertVerificationError, fetch: Callable[[str], bytes]) -> None:
        """Add what the server's chain lacks to `context`, or say in words why the server stays refused.

        `fetch` fails with a `WestphaliaError` that gives the bare cause. That is no verdict on the server.
        """
        server = url.host, url.port or 443
        if refused.verify_code not in _NO_TRUSTED_ROOT:
            raise WestphaliaError(f"the certificate of {url.host} was refused: {refused.verify_message}")
        links: list[x509.Certificate] = []
        if server not in self._tried:
            with suppress(*_UNREADABLE, x509.DuplicateExtension, x509.UnsupportedGeneralNameType):
                links = self._missing_links(server, fetch)
        self._tried.add(server)
        if not links:
            raise WestphaliaError(f"the certificate of {url.host} was refused, as it leads to no trusted root")
        # Without partial chains, OpenSSL goes on from a link until it comes to a root.
        self.context.verify_flags &= ~ssl.VERIFY_X509_PARTIAL_CHAIN
        self.context.load_verify_locations(cadata=b"".join(link.public_bytes(Encoding.DER) for link in links))

    def _missing_links(self, server: tuple[str, int], fetch: Callable[[str], bytes]) -> list[x509.Certificate]:
        leaf = self._certificate_of(server)
        with warnings.catch_warnings(action="ignore"):  # Some old roots bend the rules on serial numbers.
            roots = Store([root for der in self._roots for root in _parsed(der)])
        verifier = PolicyBuilder().store(roots).build_server_verifier(_subject(server[0]))
        addresses, fetched = list(_issuer_addresses(leaf)), []
        cause = None
        for _ in range(MOST_FETCHED):
            if not addresses:
                break
            try:
                issuers = _parsed(fetch(addresses.pop(0)))
            except WestphaliaError as error:
                cause = error
                continue
            fetched += [issuer for issuer in issuers if not _may_pass_for_a_root(issuer)]
            addresses += [address for issuer in issuers for address in _issuer_addresses(issuer)]
            with suppress(VerificationError):
                return verifier.verify(leaf, fetched)[1:-1]
        if cause:
            raise WestphaliaError(f"{server[0]} omits its issuer's certificate, and fetching that failed: {cause}")
        return []

    def _certificate_of(self, server: tuple[str, int]) -> x509.Certificate:
        """This handshake only reads the certificate. No request is sent over it."""
        try:
            shown = ssl.get_server_certificate(server, timeout=self._timeout)
        except OSError as error:
            raise httpx.ConnectError(
                f"the chain of {server[0]} needs completing, and a direct connection to it failed: {error}"
            ) from None
        return x509.load_pem_x509_certificate(shown.encode())


def _may_pass_for_a_root(certificate: x509.Certificate) -> bool:
    """OpenSSL trusts outright any certificate in its store that names itself as issuer, whoever really signed it.

    It compares names without regard to case, spacing or encoding, so this compares them more loosely still.
    """
    subject, issuer = (
        {(part.oid, re.sub(r"[^0-9A-Za-z]", "", str(part.value)).lower()) for part in name}
        for name in (certificate.subject, certificate.issuer)
    )
    return subject == issuer


def _subject(host: str) -> x509.DNSName | x509.IPAddress:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _issuer_addresses(certificate: x509.Certificate) -> Iterator[str]:
    with suppress(x509.ExtensionNotFound):
        for access in certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value:
            is_address = isinstance(access.access_location, x509.UniformResourceIdentifier)
            if is_address and access.access_method == AuthorityInformationAccessOID.CA_ISSUERS:
                yield access.access_location.value


def _parsed(content: bytes) -> list[x509.Certificate]:
    """Issuers publish one certificate in DER or a bundle in PKCS #7, as the RFC has it, and some use PEM."""
    with suppress(*_UNREADABLE):
        return [x509.load_der_x509_certificate(content)]
    with suppress(*_UNREADABLE):
        return pkcs7.load_der_pkcs7_certificates(content)
    with suppress(*_UNREADABLE):
        return x509.load_pem_x509_certificates(content)
    return []
