"""The templates, which escape all that is put into them."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from ruleweave.display import plain
from ruleweave.errors import counted
from ruleweave.report import wording


def environment(*packages: str) -> Environment:
    """Return the templates of some packages and our own, with the filters that word figures."""
    templates = Environment(
        loader=ChoiceLoader([*map(PackageLoader, (*packages, "ruleweave.report"))]),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    templates.filters.update(
        clip=wording.clip,
        counted=counted,
        metric_name=wording.metric_name,
        metric_value=wording.metric_value,
        metric_change=wording.metric_change,
        names=wording.names,
        number=wording.number,
        percent=wording.percent,
        plain=plain,
    )
    return templates
