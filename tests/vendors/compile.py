#!/usr/bin/env python3
"""Compiles each .cl file of a folder for Intel's and AMD's GPUs, with their offline compilers.

Fails if a program does not build, if a kernel does not state the size of its work-groups, or if
one of the enhance chain keeps anything in scratch memory. Other kernels' scratch is only printed.
Intel's compiler is slow, so without --full it gets only the enhance chain.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

OPTIONS = ["-cl-std=CL1.2", "-w", "-DOCL_HAS_FMA=1"]
ROCM_LIBRARIES = "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"
NEVER_LAUNCHED = {"snippet_alone"}


class CompileError(Exception):
    pass


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise CompileError(result.stdout + result.stderr)
    return result.stdout


def compile_for_intel(source):
    """Returns the bytes of scratch for each hardware thread of each kernel, on Tiger Lake."""
    with tempfile.TemporaryDirectory() as folder:
        run(
            *("ocloc", "compile", "-file", source, "-device", "tgllp", "--format", "zebin"),
            *("-out_dir", folder, "-options", " ".join(OPTIONS)),
        )
        (binary,) = Path(folder).glob("*.bin")
        text = binary.read_text("latin-1")
    # The binary's section .ze_info is YAML.
    listing = re.search(r"^kernels: *\n((?: .*\n)+)", text, re.MULTILINE)[1]
    kernels = re.findall(r"^  - name: +(\w+)\n((?:    .*\n)+)", listing, re.MULTILINE)
    return {
        name: sum(map(int, re.findall(r"usage: +\w+_space\n +size: +(\d+)", description)))
        for name, description in kernels
    }


def compile_for_amd(source):
    """Returns the bytes of scratch for each work-item of each kernel, on RDNA 2."""
    text = run(
        *("clang-15", "-x", "cl", *OPTIONS, "-O3", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1030"),
        *(f"--rocm-device-lib-path={ROCM_LIBRARIES}", "-S", "-o", "-", source),
    )
    scratch = {}
    for description in text.split("\namdhsa.kernels:")[1].split("\n  - ")[1:]:
        fields = dict(re.findall(r"^    \.(\w+): *(.*)", description, re.MULTILINE))
        if "name" not in fields:
            continue  # the list of kernels has ended
        if "reqd_workgroup_size" not in fields and fields["name"] not in NEVER_LAUNCHED:
            raise CompileError(
                f"{fields['name']} has no reqd_work_group_size, so a compiler may give it more "
                "registers than its groups have room for"
            )
        scratch[fields["name"]] = int(fields["private_segment_fixed_size"])
    return scratch


def check_rusticl_macros(source):
    """Rusticl has no offline compiler, but its forms of EACH and LANE must at least be valid."""
    run("clang-15", "-x", "cl", *OPTIONS, "-DOCL_RUSTICL=1", "-target", "spir64", "-fsyntax-only", source)


def check(source, full):
    """Prints what the compilers say of a program, and returns whether it passes."""
    enhances = source.name.startswith("enhance-")
    try:
        check_rusticl_macros(source)
        vendors = {"AMD": compile_for_amd(source)}
        if enhances or full:
            vendors["Intel"] = compile_for_intel(source)
    except CompileError as error:
        print(f"FAIL {source.name}: {error}")
        return False
    good = True
    for vendor, kernels in vendors.items():
        assert kernels, f"no kernel was found in what {vendor}'s compiler made of {source}"
        for kernel, size in kernels.items():
            fails = size > 0 and enhances
            good &= not fails
            if size:
                print(f"{'FAIL ' * fails}{source.name}: {kernel} has {size} bytes of scratch on {vendor}")
    return good


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--full", action="store_true")
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.cl"))
    if not any(path.name.startswith("enhance-") for path in paths):
        sys.exit("The folder has no source of the enhance chain.")

    # Of equal sources the last counts, and the enhance chain's sort after the elements'.
    distinct = {path.read_bytes(): path for path in paths}.values()
    results = [check(path, arguments.full) for path in distinct]
    print(f"Programs: {results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
