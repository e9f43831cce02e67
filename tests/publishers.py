"""Stand-ins for the publishers, on loopback, and the certificates that they show."""

import gzip
import hashlib
import io
import ipaddress
import json
import re
import ssl
import tarfile
import tempfile
import threading
import zipfile
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import AuthorityInformationAccessOID, ExtendedKeyUsageOID

from westphalia.demo.packing import zipped

FIRST_DATAVERSE_ID = 14098429
UNNAMED = {"duke.box.com": "icbdy", "YUS575": "dataverse_files.zip"}
"""The files whose addresses do not name them."""


class Publisher(ThreadingHTTPServer):
    """Serves a folder at the publishers' paths.

    `faults` maps part of a path to its next answers, and `redirects` to the server that answers for it.
    """

    def __init__(self, folder, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.faults, self.redirects, self.requests = folder, {}, {}, []
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()

    def __exit__(self, *details):
        self.closing.set()
        self.shutdown()
        super().__exit__(*details)

    def handle_error(self, request, client_address):
        """Clients hang up when they have seen enough."""

    def answer(self, address):
        """What the request is for, and the body, which is None if there is no such file."""
        name = urlsplit(address).path.rpartition("/")[2]
        estimates = dict(enumerate(sorted(self.folder.glob("Idealpoint*"), key=_year), FIRST_DATAVERSE_ID))
        if shared := next((file for part, file in UNNAMED.items() if part in address), None):
            return shared, self._file(shared)
        if ":persistentId" in address:
            names = {1: "AgreementScores.csv", 2: "IdealpointestimatesAll_Jun2099.csv"}
            names |= {number: path.name for number, path in estimates.items()}
            files = [{"dataFile": {"id": number, "filename": name}} for number, name in names.items()]
            return "listing", json.dumps({"data": {"latestVersion": {"files": files}}}).encode()
        if "/datafile/" in address and int(name) in estimates:
            return estimates[int(name)].name, estimates[int(name)].read_bytes()
        if name == "wfs":
            zones = self._file("EEZ")
            if "outputFormat=csv" in address:
                return "listing", f"FID,mrgid,area_km2\r\neez.1,8444,{len(zones)}\r\n".encode()
            return "zones", _dated(zones, day=len(self.requests) % 28 + 1)
        if name.endswith(".tar.gz") and (shapes := self._file("CShapes-2.0.geojson")):
            return name, tarred({"cshapes/inst/extdata/cshapes_2_gw.geojson": shapes})
        return name, self._file(name)

    def _file(self, part):
        return next((path.read_bytes() for path in sorted(self.folder.iterdir()) if part in path.name), None)


def _year(path):
    return re.findall(r"20\d\d", path.name)


def _dated(archive, day):
    """A map server packs each answer anew, with the day in the header of the `.dbf`."""
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        parts = {name: opened.read(name) for name in opened.namelist()}
    dated = {name: part[:3] + bytes([day]) + part[4:] for name, part in parts.items() if name.endswith(".dbf")}
    return zipped(parts | dated)


def tarred(members):
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", mtime=0) as stream, tarfile.open(fileobj=stream, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if elsewhere := next((url for part, url in self.server.redirects.items() if part in self.path), None):
            self.send_response(302)
            self.send_header("location", elsewhere + self.path)
            self.end_headers()
            return
        name, content = self.server.answer(self.path)
        faults = (answers.pop(0) for part, answers in self.server.faults.items() if part in self.path and answers)
        fault = next(faults, None)
        body = b"<!DOCTYPE html><p>Sorry</p>" if fault == "page" or content is None else content
        etag = f'"{hashlib.sha256(body).hexdigest()}"'
        if isinstance(fault, int):
            status = fault
        elif content is None:
            status = 404
        else:
            status = 304 if self.headers["if-none-match"] == etag else 200
        self.server.requests.append((name, status))
        if fault == "stall":
            self.server.closing.wait(5)
            return
        half = body[: len(body) // 2]
        self.send_response(status)
        if name != "zones":
            self.send_header("etag", etag)
        if "/datafile/" in self.path:
            self.send_header("content-disposition", f'attachment; filename="{name}"')
        self.send_header("content-length", str(len(half if fault == "half a zip" else body)))
        self.end_headers()
        if status != 304:
            self.wfile.write(half if fault in {"cut", "half a zip"} else body)

    def log_message(self, *_):
        pass


@dataclass(frozen=True)
class Certified:
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey

    def encoded(self, encoding="PEM"):
        return self.certificate.public_bytes(getattr(serialization.Encoding, encoding))

    def alone(self):
        """The TLS context of a server that sends this certificate and no other."""
        key = self.key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "server.pem").write_bytes(key + self.encoded())
            context.load_cert_chain(Path(folder, "server.pem"))
        return context


def certify(name, issuer=None, issuer_at=None, *, days=1, issuer_name=None, key=None):
    """A server's certificate if `name` is an IP address, and otherwise an authority's. Without `issuer`, a root."""
    key, now, is_server = key or ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC), name[0].isdigit()
    signer = issuer.key if issuer else key
    subject, signed_by = (x509.Name.from_rfc4514_string(f"CN={text}") for text in (name, issuer_name or name))
    builder = x509.CertificateBuilder(
        issuer_name=issuer.certificate.subject if issuer else signed_by,
        subject_name=subject,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=(now - timedelta(days=2)).replace(tzinfo=None),
        not_valid_after=(now + timedelta(days=days)).replace(tzinfo=None),
    )
    signs = dict.fromkeys(["key_cert_sign", "crl_sign"], not is_server)
    unused = ["content_commitment", "key_encipherment", "data_encipherment", "key_agreement"]
    usage = signs | dict.fromkeys([*unused, "encipher_only", "decipher_only"], False)
    builder = builder.add_extension(x509.BasicConstraints(ca=not is_server, path_length=None), critical=True)
    builder = builder.add_extension(x509.KeyUsage(digital_signature=True, **usage), critical=True)
    extensions = [
        x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()),
    ]
    if is_server:
        extensions.append(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(name))]))
        extensions.append(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]))
    if issuer_at:
        place = x509.UniformResourceIdentifier(issuer_at)
        access = x509.AccessDescription(AuthorityInformationAccessOID.CA_ISSUERS, place)
        extensions.append(x509.AuthorityInformationAccess([access]))
    for extension in extensions:
        builder = builder.add_extension(extension, critical=False)
    return Certified(builder.sign(signer, hashes.SHA256()), key)
