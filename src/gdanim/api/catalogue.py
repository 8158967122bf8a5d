"""The rows of `gdanim list`: what is built in, with the defaults that a run would really get."""

from gdanim.data.builtin import BUILT_IN
from gdanim.data.load import load_dataset
from gdanim.maths.defaults import plan_training
from gdanim.maths.fit import Fit
from gdanim.maths.model import choose_model
from gdanim.maths.surfaces import SURFACES
from gdanim.spec.job import make_job
from gdanim.spec.optimisers import OPTIMISERS
from gdanim.spec.settings import SETTINGS, flag, typed

Rows = list[tuple[str, ...]]


def catalogue() -> dict[str, Rows]:
    """Tables by title. The first row of each is its header."""
    optimisers: Rows = [("name", "method", "rows per step", "defaults")]
    for each in OPTIMISERS.values():
        hyper = " ".join(f"{flag(name)} {typed(SETTINGS[name].default)}" for name in each.options)
        optimisers.append((each.name, each.title, each.rows.replace("batch", "--batch-size"), hyper))

    sets: Rows = [("name", "about", "rows", "model", "steps: gd, sgd, others")]
    surfaces: Rows = [("name", "formula", "start", "window", "steps")]
    rates: Rows = [("on", *OPTIMISERS)]
    for name, entry in BUILT_IN.items():
        job = make_job("compare", list(OPTIMISERS), {"data": name})
        dataset = load_dataset(job)
        fit = Fit(dataset, choose_model(dataset, job.spec))
        trainings = [plan_training(run, fit, fit.starts(run.spec)[0]) for run in job.runs]
        steps = ", ".join(str(training.steps) for training in trainings[:3])
        sets.append((name, entry.about, str(fit.rows), fit.model.model, steps))
        rates.append((name, *(f"{training.lr:g}" for training in trainings)))
    for name, surface in SURFACES.items():
        job = make_job("compare", list(OPTIMISERS), {"surface": name})
        trainings = [plan_training(run, surface, surface.starts(run.spec)[0]) for run in job.runs]
        surfaces.append(
            (name, surface.formula, typed(surface.start), typed(surface.window), str(surface.steps))
        )
        rates.append((name, *(f"{training.lr:g}" for training in trainings)))
    return {"Optimisers": optimisers, "Data sets": sets, "Surfaces": surfaces, "Default rates": rates}
