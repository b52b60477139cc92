from ruleweave.experiment.outcome import Outcome


def render(outcome: Outcome) -> str:
    return ""
