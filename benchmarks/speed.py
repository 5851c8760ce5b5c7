"""Times everything, beside its peers, in one run: `python benchmarks/speed.py [PART ...]`. Linux only.

Each part is a script here, and runs in a process of its own. Nothing else should be running.
"""

import argparse
import os
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from common import timed

# Each library has a switch of its own for the instructions that most laptops lack.
AVX2_ONLY = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "CT2_FORCE_CPU_ISA": "AVX2",
    "FBGEMM_ENABLE_INSTRUCTIONS": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
}
PARTS = {
    "views": ("engine_speed.py", {}),
    "views-avx2": ("engine_speed.py --quick", AVX2_ONLY),
    "3m": ("cluster_speed.py", {}),
    "interfaces": ("interfaces.py", {}),
    "pages": ("page_speed.py", {}),
    "experiments": ("experiment_speed.py", {}),
    "baselines": ("experiment_baselines.py long/pubmed_test 205", {}),
}
PEERS = ("torch", "transformers", "ctranslate2", "rouge-score", "sumy")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"by default all: {', '.join(PARTS)}")
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part named {min(unknown)}")
    processor = Path("/proc/cpuinfo").read_text()
    facts = re.findall(r"(?m)^model name\s*: (.*)", processor)[:1] + sorted(
        set(re.findall(r"\b(?:avx2|avx512_vnni|avx512_bf16|amx_bf16)\b", processor))
    )
    print(f"{os.cpu_count()} cores:", ", ".join(facts + [f"{name} {version(name)}" for name in PEERS]))
    for part in parts:
        (script, *words), environment = PARTS[part][0].split(), os.environ | PARTS[part][1]
        print(f"\n## {part}", flush=True)
        command = [sys.executable, Path(__file__).with_name(script), *words]
        print(f"\nThis part took {timed(subprocess.run, command, env=environment, check=True)[1]:.0f} s.")


if __name__ == "__main__":
    main()
