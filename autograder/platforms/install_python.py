"""`install_python.py VERSION PREFIX CACHE`: install CPython and pip from conda-forge.

`setup.sh` runs this script with the image's own Python 3.10, so it imports nothing from the package.
"""

import asyncio
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def install_python(version: str, prefix: Path, cache_directory: Path) -> None:
    build = f"*_cp{version.replace('.', '')}"  # not the free-threaded build, which has fewer wheels
    records = await solve(
        ["conda-forge"],
        [f"python {version}.* {build}", "pip"],
        gateway=Gateway(cache_directory / "index"),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, prefix, cache_directory / "packages", show_progress=False)


if __name__ == "__main__":
    asyncio.run(install_python(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])))
