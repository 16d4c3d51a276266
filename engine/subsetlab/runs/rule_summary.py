"""How far the rules can be trusted, in plain words."""

from subsetlab.phrases import percent
from subsetlab.runs.result import Result


def rules_caption(result: Result) -> str:
    held_out = result.held_out
    if held_out is None:
        return "These rules have no held-out score."
    if not held_out.signal:
        return "No signal was found, so these rules may describe nothing but chance."
    balanced = f" ({percent(held_out.rules.balanced_accuracy)} balanced)" if result.balanced else ""
    return f"Rules learned this way were right on {percent(held_out.rules.accuracy)} of held-out rows{balanced}."
