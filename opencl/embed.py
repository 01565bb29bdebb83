#!/usr/bin/env python3
"""Turns NAME.cl into a header that holds its text as the string NAME_cl."""

import sys
from pathlib import Path


def main(source: Path, header: Path) -> None:
    name = source.name.replace(".", "_").replace("-", "_")
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "?": "\\?"})
    lines = source.read_text(encoding="utf-8").splitlines()
    body = "".join(f'\n    "{line.translate(escapes)}\\n"' for line in lines)
    header.write_text(f"static const char {name}[] ={body};\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
