"""The optimisers. A new one is a rule and a row of OPTIMISERS.

Rules are plain arithmetic on whatever vector they are handed, so they load without NumPy and help is quick.
"""

from gdanim.optimisers import gradient_rules as rules
from gdanim.optimisers.method import Optimiser, RateGuide

__all__ = ["OPTIMISERS", "Optimiser", "RateGuide"]

# fmt: off
OPTIMISERS = {optimiser.name: optimiser for optimiser in (
    Optimiser("gd", "Batch gradient descent", rules.PLAIN, ("#238A68", "#5BDCAA"), "s", rows="all"),
    Optimiser("sgd", "Stochastic gradient descent", rules.PLAIN, ("#7B3FF2", "#9C91FF"), "o", rows="one"),
    Optimiser("msgd", "Minibatch gradient descent", rules.PLAIN, ("#E08F07", "#FFC139"), "D"),
    Optimiser("momentum", "Momentum", rules.MOMENTUM, ("#21A1F4", "#56D2FF"), "^", (0.2, "rate"),
              options=("momentum",)),
    Optimiser("nesterov", "Nesterov momentum", rules.NESTEROV, ("#14308F", "#676AFA"), "v", (0.2, "rate"),
              options=("momentum",)),
    Optimiser("adagrad", "AdaGrad", rules.ADAGRAD, ("#5C2F12", "#B38161"), "P", (6, "stride")),
    Optimiser("adadelta", "AdaDelta", rules.ADADELTA, ("#23252D", "#EEF2FE"), "X", (150, "stride")),
    Optimiser("rmsprop", "RMSProp", rules.RMSPROP, ("#E56DB2", "#E676C3"), "p", (0.5, "stride")),
    Optimiser("adam", "Adam", rules.ADAM, ("#C73209", "#EB4C24"), "h", (1, "stride"),
              options=("beta1", "beta2")),
    Optimiser("adamw", "AdamW", rules.ADAMW, ("#95266C", "#C35981"), "*", (1, "stride"),
              options=("beta1", "beta2", "weight_decay")),
)}
# fmt: on
