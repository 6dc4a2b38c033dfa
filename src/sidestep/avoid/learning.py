"""The settings of Double-Action Q-learning and its baseline."""

from dataclasses import dataclass

from sidestep.core import checks

UPDATES = ("mean", "max", "predicted", "expected")
COMBINATIONS = ("sum", "max")


@dataclass(frozen=True)
class Learning:
    """How `daql` and `q-learning` learn. Equations are those of Ngai and Yung (2005).

    Attributes:
        rate, discount: Alpha and gamma.
        penalty: A collision's reward is minus this.
        update: How DAQL values the next state over the mover's next moves: their `mean`
            (equation 3), their `max` (equation 2), the `predicted` one, or the value `expected`
            under the prediction.
        combine: Join the movers' values by their `sum` (equation 4) or their `max`.
        accuracy: The share of announced moves that the `uniform` and `repeat` predictors use.
        pretrained: Start from the table learned against one random mover, not from zeros.
    """

    rate: float = 0.6
    discount: float = 0.9
    penalty: float = 10.0
    update: str = "mean"
    combine: str = "sum"
    accuracy: float = 1.0
    pretrained: bool = True

    def __post_init__(self) -> None:
        for name, most in (("rate", 1), ("discount", 0.999), ("penalty", 1e6), ("accuracy", 1)):
            object.__setattr__(self, name, checks.real_number(getattr(self, name), name, 0, most))
        checks.one_of(self.update, "update", UPDATES)
        checks.one_of(self.combine, "combination", COMBINATIONS)
        object.__setattr__(self, "pretrained", checks.flag(self.pretrained, "pretrained"))
