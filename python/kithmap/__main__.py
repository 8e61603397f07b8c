"""The `kithmap` command."""

import sys

from kithmap import _core


def main() -> None:
    sys.exit(_core.main(["kithmap", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
