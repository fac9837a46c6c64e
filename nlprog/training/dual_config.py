"""The dual loop's settings. Each piece has one weight, and 0 turns it off. `nlprog.dual` acts on them."""

from typing import Annotated

from msgspec import Meta

from nlprog.support.settings import Count, Rate, Settings, Share


class DualConfig(Settings, frozen=True):
    enabled: bool = False
    question_loop: Rate = 0.7
    """Question → program → question, on unlabelled questions."""
    program_loop: Rate = 0.5
    """Program → question → program, on programs drawn from the prior."""
    three_task: Rate = 0.25
    """The program loop closed through the executor: the recovered program must give the same answer."""
    reconstruction: Rate = 0.2
    """The auxiliary reward: among remembered programs, those that rebuild the question count for more."""
    regularizer: Rate = 0.0
    """Dual supervised learning."""
    inference: Rate = 0.3
    """Dual inference: the generator's and the prior's say in ranking the beam."""
    critic: Rate = 0.5
    """Their say in the question loop. At 0 that loop is plain self-training."""
    prior_share: Share = 0.8
    """The weight of log P(program) beside log P(question | program), wherever programs are judged."""
    start: Share = 0.4
    """The share of the steps in which both models learn from labelled questions alone."""
    unlabeled_epochs: Rate = 1.0
    programs: Count = 10
    """Programs drawn from the prior per step, when every question is labelled."""
    width: Annotated[int, Meta(ge=4, le=4096)] = 128
    learning_rate: Rate = 5e-3

    @property
    def invents(self) -> bool:
        return bool(self.program_loop or self.three_task)

    @property
    def needs_generator(self) -> bool:
        critics = (self.question_loop * self.critic, self.reconstruction, self.regularizer, self.inference)
        return self.invents or any(critics)
