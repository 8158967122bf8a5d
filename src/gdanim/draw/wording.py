"""What the picture says about its runs: what they share goes in the subtitle, what differs in the legend."""

from collections.abc import Sequence
from dataclasses import asdict

from gdanim.draw.digits import signed
from gdanim.maths.comparison import Comparison
from gdanim.maths.fit import Fit
from gdanim.maths.run import Run
from gdanim.maths.surfaces import Surface
from gdanim.phrases import counted, point
from gdanim.spec.settings import SETTINGS, typed

_WORDS = {"lr": "learning rate", "l2": "L2", "l1": "L1", "beta1": "β₁", "beta2": "β₂"}


def _facts(run: Run) -> dict[str, str]:
    """Each thing worth saying about a run, by topic."""
    facts, training, objective = {}, run.training, run.objective
    if training is None:
        return {}
    plain = {"lr": training.lr, **training.hyper}
    if isinstance(objective, Fit):
        model = objective.model
        facts["model"] = model.title
        facts["scale"] = "standardised" if model.scale else "unscaled"
        plain |= {"degree": model.degree, "l2": model.l2, "l1": model.l1}
    for name, value in plain.items():
        facts[name] = f"{_WORDS.get(name, name.replace('_', ' '))} {value:g}"
    if training.rows:
        whole = training.batch_size == training.rows
        facts["batch_size"] = f"{'all ' * whole}{counted(training.batch_size, 'row')} per step"
        facts |= {} if whole else {"shuffle": f"shuffle {training.shuffle}"}
    else:
        facts["start"] = "from " + signed(point(run.thetas[0]))
    return facts | {"schedule": f"{training.schedule} schedule", "seed": f"seed {training.seed}"}


def _is_default(topic: str, text: str) -> bool:
    """Not worth room in the subtitle."""
    default = SETTINGS[topic].default
    return topic in ("seed", "shuffle", "scale") or (default is not None and typed(default) in text.split())


def describe_runs(comparison: Comparison) -> tuple[list[str], dict[str, str]]:
    """The subtitle's parts, and each label's text in the legend."""
    firsts = {run.label: run for run in reversed(comparison.runs)}
    facts = {label: _facts(run) for label, run in reversed(firsts.items())}
    topics = dict.fromkeys(topic for each in facts.values() for topic in each)
    values = {topic: {each[topic] for each in facts.values() if topic in each} for topic in topics}
    shared = {topic: texts.pop() for topic, texts in values.items() if len(texts) == 1}

    objective = comparison.runs[0].objective
    if isinstance(objective, Surface):
        details = [objective.caption]
    else:
        details = [f"{shared.get('model', 'Models')} on {objective.dataset.name}"]
    if len(comparison.runs) > len(facts):
        shared.pop("start", None)
        details.append(counted(max(run.start_number or 0 for run in comparison.runs), "start"))
    details += [text for topic, text in shared.items() if topic != "model" and not _is_default(topic, text)]
    if shared.get("scale") == "standardised":
        details.append("standardised")

    legends = {}
    for label, own in facts.items():
        training = firsts[label].training
        differing = [text for topic, text in own.items() if len(values[topic]) > 1]
        brief = ", ".join(differing).replace("learning rate", "lr").replace(" per step", "")
        legends[label] = training.optimiser.name + f" ({brief})" * bool(brief) if training else label
    clashing = [label for label, text in legends.items() if list(legends.values()).count(text) > 1]
    for label in clashing:
        name, _, options = label.partition(":")
        legends[label] = f"{name} ({options.replace('=', ' ') or 'defaults'})"
    return details, legends


def objective_names(fits: Sequence[Fit]) -> list[str]:
    """What tells each objective from the others."""
    settings = [asdict(fit.model) for fit in fits]
    varying = [name for name in settings[0] if len({each[name] for each in settings}) > 1]
    own = [name for name in varying if name not in ("model", "hidden", "activation")]
    names = []
    for fit, each in zip(fits, settings, strict=True):
        words = [f"{name}={typed(each[name])}" for name in own]
        if len(own) < len(varying):
            words.insert(0, fit.model.title)
        names.append(" ".join(words))
    return names
