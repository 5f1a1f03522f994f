"""How the logistic model that goes to the clinic is fitted."""

from diabcore.record import Record


class LogisticSettings(Record):
    select: bool = True  # stepwise, by AIC
    forced: tuple[str, ...] = ()  # predictors that selection may not drop
    balance: bool = False
