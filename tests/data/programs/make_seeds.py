"""Writes the seeds of the macho, elf and dwarf fuzz targets from the programs beside it."""

import shutil
import sys
from pathlib import Path

DATA = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(DATA.parent / "cli"))

import binaries  # noqa: E402

SECTIONS = ("info", "abbrev", "line", "str_offsets", "addr", "rnglists", "ranges", "str",
            "line_str")
PREFIX_MAP = f"-fdebug-prefix-map={binaries.PROGRAMS}=/src"


def seed(target, name):
    (DATA / target).mkdir(exist_ok=True)
    return DATA / target / name


def small_elf(compiler, output, *flags):
    binaries.run(compiler, "-g", "-O2", PREFIX_MAP, "-fPIC", "-shared", "-nostdlib", "-fuse-ld=lld",
                 "-Wl,--build-id,-z,max-page-size=16,--section-start=.text=0x1000", *flags,
                 *binaries.SOURCES, "-o", output, cwd=binaries.PROGRAMS)
    output.chmod(0o644)


def main():
    tools, folder = binaries.llvm(), binaries.new_folder()
    objects = binaries.compile_macho(folder, "x86_64", ["-O2", "-fdebug-compilation-dir=/src"],
                                     tools)
    binary = binaries.link_macho(folder, "x86_64", ["-oso_prefix", f"{folder}/", *objects], tools)
    shutil.copyfile(binary, seed("macho", "debug-map"))
    binaries.run(tools / "llvm-ar", "rc", "--format=darwin", seed("macho", "library"), objects[1])
    binaries.run(tools / "dsymutil", "--flat", binary, "-o", seed("macho", "dsym"), cwd=folder)
    binaries.run(tools / "llvm-lipo", "-create", objects[1], "-output", seed("macho", "fat"))
    small_elf("gcc", seed("elf", "compressed"), "-Wl,--compress-debug-sections=zlib")
    small_elf("clang", seed("elf", "arm64"), "--target=aarch64-linux-gnu")
    small_elf("clang", seed("elf", "big-endian"), "--target=powerpc-linux-gnu", "-g0")
    for compiler, version in (("gcc", 2), ("gcc", 5), ("clang", 4), ("clang", 5)):
        small_elf(compiler, folder / "elf", f"-gdwarf-{version}", "-ffunction-sections")
        parts = []
        for name in SECTIONS:
            (folder / "part").write_bytes(b"")
            binaries.run("objcopy", f"--dump-section=.debug_{name}=part", "elf", cwd=folder)
            parts.append((folder / "part").read_bytes())
        seed("dwarf", f"{compiler}-{version}").write_bytes(b"<section>".join(parts))


main()
