"""Passes a judge's output on, and holds its last line to bounds: JUDGE | hold.py 'right>=0.9' ..."""

import json
import re
import sys


def main() -> None:
    text = sys.stdin.read()
    print(text, end="")
    figures = json.loads(text.splitlines()[-1])
    broken = []
    for bound in sys.argv[1:]:
        name, sign, limit = re.split("(<=|>=)", bound)
        excess = figures[name] - float(limit)
        if excess > 0 if sign == "<=" else excess < 0:
            broken.append(f"{name} is {figures[name]}, not {sign} {limit}")
    sys.exit("\n".join(broken) or None)


if __name__ == "__main__":
    main()
