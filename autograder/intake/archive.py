"""Lists the members of zip and tar archives, within limits and without extracting to disk."""

import io
import os
import re
import stat
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any, cast
lazy import bz2
lazy import gzip
lazy import lzma
lazy import tarfile

from autograder.errors import SubmissionRejected

MB = 1 << 20
MAX_ARCHIVE_MEMBERS = 250_000  # ignored files included: this bounds the time that listing takes
MAX_TAR_BYTES = 1024 * MB  # decompressed, ignored files included: a tar archive has no index to skip them by
MAX_TAR_MEMORY_BYTES = 400 * MB
MAX_TAR_HEADER_BYTES = MB

ZIP_SUFFIXES = (".zip",)
TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")

type Source = Path | IO[bytes]


@dataclass(frozen=True, slots=True)
class ZipMember:
    path: str  # sanitized; a directory's ends in a slash
    size: int
    is_link: bool
    source: Source
    info: zipfile.ZipInfo

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        name = self.path.rpartition("/")[2]
        if self.info.flag_bits & 1:
            raise SubmissionRejected("unreadable", f"{name} is locked with a password. Zip it without one.")
        if self.info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python decompresses the other methods with no bound on memory.
            raise SubmissionRejected("unreadable", f"{name} uses an unsupported compression method. Use a plain zip.")
        with open_source(self.source) as file:
            # ZipFile would list the whole class again for every student, so seek straight to the member.
            file.seek(self.info.header_offset)
            file.seek(sum(struct.unpack("<26xHH", file.read(30))), os.SEEK_CUR)
            yield cast(IO[bytes], zipfile.ZipExtFile(file, "r", self.info))


@dataclass(frozen=True, slots=True)
class TarMember:
    """Holds its own content: a compressed tar stream has no random access, so it is read only once."""

    path: str
    size: int
    is_link: bool
    gzipped_content: bytes = field(default=b"", repr=False)  # empty if the content was not kept

    def open(self) -> IO[bytes]:
        if not self.gzipped_content:
            raise SubmissionRejected("too large", f"{self.path} is too large to read from a tar archive. Unpack it.")
        return cast(IO[bytes], gzip.open(io.BytesIO(self.gzipped_content)))


type Member = ZipMember | TarMember


def open_source(source: Source) -> IO[bytes] | nullcontext[IO[bytes]]:
    if not isinstance(source, Path):
        return nullcontext(source)
    # It was a regular file when it was listed, but may have been replaced since.
    safe_flags = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    return open(source, "rb", opener=lambda path, flags: os.open(path, flags | safe_flags))


def list_zip_members(source: Source) -> tuple[Member, ...]:
    with open_source(source) as file, zipfile.ZipFile(_LimitedZipFile(file)) as archive:
        return tuple(
            ZipMember(_decode_zip_path(info), info.file_size, stat.S_ISLNK(info.external_attr >> 16), source, info)
            for info in archive.infolist()
        )


def read_tar_members(file: IO[bytes], needs_content: Callable[[str, int], bool]) -> tuple[Member, ...]:
    """Read a tar archive in one pass, keeping the content of members for which `needs_content(path, size)`."""
    try:
        stream = _LimitedTarStream(_open_decompressed(file))
        with tarfile.open(fileobj=cast(IO[bytes], stream), mode="r:", errors="backslashreplace") as archive:
            members = _read_members(archive, stream, needs_content)
        stream.verify_end()
    except (tarfile.TarError, lzma.LZMAError, IndexError) as error:
        raise ValueError(f"invalid tar archive: {error}") from None
    return members


def _read_members(
    archive: tarfile.TarFile, stream: _LimitedTarStream, needs_content: Callable[[str, int], bool]
) -> tuple[Member, ...]:
    members: dict[str, TarMember] = {}  # a later member replaces an earlier one of the same path, as in `tar -x`
    declared_bytes = memory_bytes = 0
    for member_count, info in enumerate(archive, 1):
        path = _sanitize_path(f"{info.name}/" if info.isdir() else info.name)
        declared_bytes += abs(info.size)
        memory_bytes += _estimate_header_memory(info)
        check_tar_limits(member_count, declared_bytes, memory_bytes)
        stream.read_budget = MAX_TAR_HEADER_BYTES
        if info.islnk() and (target := members.get(_sanitize_path(info.linkname))):
            members[path] = replace(target, path=path)
            continue
        content = io.BytesIO()
        if info.isfile() and needs_content(path, info.size):
            stream.read_budget += info.size
            for chunk in _compress_member(archive, info):
                memory_bytes += content.write(chunk)
                check_tar_limits(memory_bytes=memory_bytes)
            stream.read_budget = MAX_TAR_HEADER_BYTES
        members[path] = TarMember(path, info.size, not (info.isfile() or info.isdir()), content.getvalue())
    return tuple(members.values())


def _estimate_header_memory(info: tarfile.TarInfo) -> int:
    """`tarfile` keeps every header, and each can be nearly `MAX_TAR_HEADER_BYTES` long."""
    texts = [info.name, info.linkname, *info.pax_headers, *info.pax_headers.values()]
    return sum(map(len, texts)) + 50 * (len(texts) + 2 * len(info.sparse or ()))


def _compress_member(archive: tarfile.TarFile, info: tarfile.TarInfo) -> Iterator[bytes]:
    compressor = zlib.compressobj(level=1, wbits=31)
    with cast(IO[bytes], archive.extractfile(info)) as file:
        while chunk := file.read(MB // 4):
            yield compressor.compress(chunk)
    yield compressor.flush()


def check_tar_limits(member_count: int = 0, byte_count: int = 0, memory_bytes: int = 0) -> None:
    if member_count > MAX_ARCHIVE_MEMBERS or byte_count > MAX_TAR_BYTES or memory_bytes > MAX_TAR_MEMORY_BYTES:
        limits = (
            f"{MAX_ARCHIVE_MEMBERS:,} files and {MAX_TAR_BYTES // MB:,} MB ({MAX_TAR_MEMORY_BYTES // MB} MB packed)"
        )
        raise SubmissionRejected("too large", f"A tar archive may hold at most {limits}.")


def _open_decompressed(file: IO[bytes]) -> Any:
    """Choose by magic number, since `tar cf work.tar.gz` and some browsers leave a misleading suffix."""
    magic = file.read(10)
    file.seek(0)
    if magic.startswith(b"\x1f\x8b"):
        return gzip.open(file)
    if magic.startswith(b"\xfd7zXZ"):
        return lzma.open(file)
    return bz2.open(file) if re.match(rb"BZh\d1AY", magic) else file


class _LimitedTarStream:
    """Bounds what `tarfile` decompresses. It would read an extended header of any declared size into memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.read_budget = MAX_TAR_HEADER_BYTES
        self.last_block = b""

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self.file.tell()

    def seek(self, offset: int) -> int:
        check_tar_limits(byte_count=offset)
        return self.file.seek(offset)

    def read(self, size: int) -> bytes:
        if not 0 <= size <= self.read_budget:
            raise ValueError(f"a tar header is longer than {MAX_TAR_HEADER_BYTES} bytes")
        self.read_budget -= size
        check_tar_limits(byte_count=self.tell())
        self.last_block = self.file.read(size)
        return self.last_block

    def verify_end(self) -> None:
        """`tarfile` stops silently at a corrupt header, and never reaches the compressed stream's checksum."""
        if self.last_block != bytes(512):
            raise ValueError("the tar archive has no end marker")
        while self.file.read(MB):
            check_tar_limits(byte_count=self.tell())


class _LimitedZipFile(io.RawIOBase):
    """ZipFile reads the central directory in one piece: reject a huge one before it is parsed."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file

    def seek(self, offset: int, whence: int = 0) -> int:
        return self.file.seek(offset, whence)

    def read(self, size: int = -1) -> bytes:
        if size > 64 * MB or (data := self.file.read(size)).count(b"PK\x01\x02") > MAX_ARCHIVE_MEMBERS:
            raise SubmissionRejected("too large", f"A zip may list {MAX_ARCHIVE_MEMBERS:,} files at most.")
        return data


def _decode_zip_path(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & 0x800:  # macOS writes UTF-8 without setting the flag
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return _sanitize_path(name)


def _sanitize_path(path: str) -> str:
    """Remove empty, `.` and `..` components."""
    return re.sub(r"(?<![^/])\.{0,2}/", "", path.replace("\\", "/"))
