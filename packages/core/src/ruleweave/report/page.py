"""Putting the parts of the report into its template."""

from ruleweave.experiment.outcome import Outcome
from ruleweave.report import reasons
from ruleweave.report.comparison import compare, decisive
from ruleweave.report.curves import training
from ruleweave.report.headline import headline
from ruleweave.report.mistakes import confusion, scatter
from ruleweave.report.picture import picture
from ruleweave.report.repairs import repairs
from ruleweave.report.rules import definitions, rule_records
from ruleweave.report.settings import data_sets, settings
from ruleweave.report.telling import telling
from ruleweave.report.templating import environment
from ruleweave.report.violations import worst_violations

_MOST_CARDS = 3
_MOST_TABLED = 40
_MOST_DRAWN = 6
_MOST_LISTED = 10


def render(outcome: Outcome) -> str:
    """Return the page. It needs no network and no script, and one outcome gives one text."""
    experiment, comparisons = outcome.experiment, compare(outcome)
    leading = decisive(comparisons)
    tabled = leading[:_MOST_TABLED]
    pairs = len(leading) > 1 and all(len(each.classes) == 2 for each in leading)
    drawn = leading[: _MOST_TABLED if pairs else _MOST_DRAWN]
    records = rule_records(outcome, leading)
    broken = [each.after for each in records if each.after.violations and not each.contradicted_by]
    template = environment().get_template("page.html")
    return template.render(
        targets=[target.name for target in outcome.dataset.schema.targets],
        headline=headline(outcome, leading),
        leading=leading,
        cards=leading if len(leading) <= _MOST_CARDS else [],
        tables=[[each for each in comparisons if each.name == first.name] for first in tabled],
        rules=records,
        rule_count=len(outcome.rules),
        definitions=definitions(outcome),
        folds=outcome.metrics.get("folds"),
        repairs=repairs(outcome, leading),
        telling=telling(outcome, leading),
        reasons=reasons,
        training=training(outcome.fit.trials, outcome.fit.chosen),
        pairs=pairs,
        mistakes=[(each, scatter(each) if each.numeric else confusion(each)) for each in drawn],
        violations=[worst_violations(each, outcome) for each in broken[:_MOST_LISTED]],
        broken_count=len(broken),
        picture=picture(outcome),
        sets=data_sets(outcome.dataset),
        settings=settings(experiment.model, experiment.regularizer, experiment.task),
    )
