from toolkit.frozen import Frozen


class Epoch(Frozen):
    """One line of a run's training history."""

    number: int
    side: int
    """The pictures' size in this epoch, in pixels."""
    loss: float
    validation_loss: float
    validation_macro_f1: float
    seconds: float
