"""Which of CUDA's errors are the node's fault. Any other, such as a device-side assert, may be ours."""

import os
import re

from goodtok.cluster.notes import SickNode

# A card that has fallen off the bus gives the unknown error.
BROKEN = re.compile(
    r"uncorrectable (ECC|NVLink) error|over nvlink or a hardware error|CUDA( error|\]): unknown error"
)
# The card is taken, or the node's services are not ready. No model or setting is to blame for these either.
UNAVAILABLE = re.compile(r"busy or unavailable|system not yet initialized|MPS (client|server)")


def sick_node(message: str) -> SickNode:
    lines = message.strip().splitlines()
    cause = next((line for line in lines if BROKEN.search(line) or UNAVAILABLE.search(line)), lines[0])
    state = "has failed" if BROKEN.search(message) else "cannot be used"
    return SickNode(f"On {os.uname().nodename}, the GPU {state} ({cause}). Tell its administrator")
