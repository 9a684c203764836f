"""What a CA or an MCA means, and how far to trust it."""

from __future__ import annotations

from chimap.results.core import Core, S


class Inference(Core[S]):
    """Resampling, description and clusters."""
