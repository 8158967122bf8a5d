"""The optimisers. A new one is a rule and a row of OPTIMISERS.

Rules are plain arithmetic on whatever vector they are handed, so they load without NumPy and help is quick.
"""

from gdanim.optimisers import gradient_rules as rules
from gdanim.optimisers.method import Optimiser, RateGuide

__all__ = ["OPTIMISERS", "Optimiser", "RateGuide"]

# fmt: off
OPTIMISERS = {optimiser.name: optimiser for optimiser in (
    Optimiser("gd", "Batch gradient descent", rules.PLAIN, ("#10845e", "#60dfac"), "s", rows="all"),
    Optimiser("sgd", "Stochastic gradient descent", rules.PLAIN, ("#7b3ff2", "#b49bff"), "o", rows="one"),
    Optimiser("msgd", "Minibatch gradient descent", rules.PLAIN, ("#ad6900", "#ffc139"), "D"),
    Optimiser("momentum", "Momentum", rules.MOMENTUM, ("#0a78d0", "#6ed8ff"), "^", (0.2, "rate"),
              options=("momentum",)),
    Optimiser("nesterov", "Nesterov momentum", rules.NESTEROV, ("#14308f", "#7284fb"), "v", (0.2, "rate"),
              options=("momentum",)),
    Optimiser("adagrad", "AdaGrad", rules.ADAGRAD, ("#5b2c1a", "#ba8a62"), "P", (6, "stride")),
    Optimiser("adadelta", "AdaDelta", rules.ADADELTA, ("#23252d", "#eef2fe"), "X", (150, "stride")),
    Optimiser("rmsprop", "RMSProp", rules.RMSPROP, ("#ce3f91", "#f08ad0"), "p", (0.5, "stride")),
    Optimiser("adam", "Adam", rules.ADAM, ("#a90000", "#ff6237"), "h", (1, "stride"),
              options=("beta1", "beta2")),
    Optimiser("adamw", "AdamW", rules.ADAMW, ("#85205c", "#d56d8d"), "*", (1, "stride"),
              options=("beta1", "beta2", "weight_decay")),
)}
# fmt: on
