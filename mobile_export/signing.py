"""Signatures over a bundle's manifest: ECDSA on P-256 with SHA-256, which every Android has."""

from pathlib import Path
from typing import TypeAlias

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from toolkit.errors import InputError
from toolkit.storage import PathLike

PrivateKey: TypeAlias = ec.EllipticCurvePrivateKey
PublicKey: TypeAlias = ec.EllipticCurvePublicKey

_ALGORITHM = ec.ECDSA(hashes.SHA256())


def read_private_key(path: PathLike) -> PrivateKey:
    remedy = "Make one with `openssl ecparam -name prime256v1 -genkey -noout -out KEY.pem`."
    try:
        key = serialization.load_pem_private_key(_read(path), password=None)
    except TypeError as error:
        raise InputError(
            f"The key {path} has a password. Give it decrypted, as in "
            "`--sign <(openssl pkey -in KEY.pem)`."
        ) from error
    except (ValueError, UnsupportedAlgorithm) as error:
        raise InputError(f"{path} is not a private key in PEM form. {remedy}") from error
    if not (isinstance(key, PrivateKey) and isinstance(key.curve, ec.SECP256R1)):
        raise InputError(f"{path} is not a key on the curve P-256, which phones check. {remedy}")
    return key


def read_public_key(path: PathLike) -> PublicKey:
    remedy = "Write it with `openssl pkey -in KEY.pem -pubout -out PUBLIC.pem`."
    try:
        key = serialization.load_pem_public_key(_read(path))
    except (ValueError, UnsupportedAlgorithm) as error:
        raise InputError(f"{path} is not a public key in PEM form. {remedy}") from error
    if not (isinstance(key, PublicKey) and isinstance(key.curve, ec.SECP256R1)):
        raise InputError(f"{path} is not a key on the curve P-256, as every signer's is. {remedy}")
    return key


def sign(content: bytes, key: PrivateKey) -> bytes:
    """Return the signature in DER."""
    return key.sign(content, _ALGORITHM)


def is_signed(content: bytes, signature: bytes, key: PublicKey) -> bool:
    try:
        key.verify(signature, content, _ALGORITHM)
    except InvalidSignature:
        return False
    return True


def as_pem(key: PublicKey) -> str:
    form = serialization.PublicFormat.SubjectPublicKeyInfo
    return key.public_bytes(serialization.Encoding.PEM, form).decode()


def _read(path: PathLike) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return file.read(2**16)  # Far more than a key, if a large file was named by mistake.
    except OSError as error:
        raise InputError(f"The key {path} can't be read: {error.strerror}.") from error
