"""How much work each job may do.

The rule: work is counted, and never timed, so that a command gives the same result on every machine. A
`cost` is an estimate, from the sizes of the arrays, of the nanoseconds that one operation takes on an
ordinary core. A job does as many operations as its budget pays for.
"""

import os

CORES = os.process_cpu_count() or 1  # they share the work out, and never change how much there is
MILLISECOND, SECOND = 1e6, 1e9

# Costs that do not depend on a size.
STEP_OVERHEAD = 20_000  # Python's part of a step on data
SURFACE_LOSS_COST, SURFACE_STEP_COST, SURFACE_HESSIAN_COST = 1000.0, 30_000.0, 300_000.0
VALUE_OVERHEAD = MILLISECOND  # setting up one value of a sweep
PROJECTION_COST = 2000  # of one point on to a constraint

# Budgets.
TRAINING_WORK = SECOND  # a run that was given no length
JUDGING_WORK = 20 * MILLISECOND  # the losses by which a run is judged
SECOND_LOOK_WORK = SECOND  # the same, once they hint at a failure
PROBE_WORK = 0.2 * MILLISECOND  # one point of a model's landscape
ONE_THREAD_WORK = 20 * MILLISECOND  # scoring, before threads are worth starting
PICTURE_WORK = SECOND  # the measures of all the runs, for their panels
TABLE_WORK = 5 * SECOND  # the scores in a CSV
PASS_WORK = 250 * MILLISECOND  # one loss of a captured run. Past this, it is measured on a sample
GROUND_WORK = 3 * SECOND  # the landscapes of captured runs
CAPTURED_CURVE_WORK, CAPTURED_TABLE_WORK = 3 * SECOND, 30 * SECOND  # their curves, and their CSV
SWEEP_WORK, NETWORK_SWEEP_WORK = 1.5 * SECOND, 4 * SECOND  # all the values of a range
EVERY_STEP_WORK = 300 * MILLISECOND  # past this, about as many steps are scored as a clip has frames
EVERY_ROW_WORK = 4 * SECOND  # past this, they are scored on a sample of the rows
GRID_WORK, FINE_GRID_WORK = 100 * MILLISECOND, 4 * MILLISECOND  # a model's landscape, and a finer one
BATCH_GROUND_WORK = 500 * MILLISECOND  # the landscapes of all the batches of a clip
MAP_WORK = 1.5 * SECOND  # the runs of a map, and again the scoring of them
BOUNDARY_WORK = 0.7 * MILLISECOND  # the decision regions of one frame
