"""The neural policy: its inputs, its network, and scoring, sampling and beam search over programs."""
